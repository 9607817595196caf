"""Is a certificate about the network in a file?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from cubecut.exact.models.files.networks import network_file
from cubecut.exact.models.reading import Reading, in_words
from cubecut.exact.models.weights.documents import from_layers
from cubecut.exact.network_proofs.floats import misfit
from cubecut.exact.networks.network import Network
from cubecut.exact.networks.stated import network_json
from cubecut.proofs import CheckedFile
from cubecut.runtime.errors import BadInput, listed
from cubecut.runtime.files import PathLike
from cubecut.runtime.options import ModelOptions, takes_model_options


@dataclass(frozen=True)
class ModelMatch:
    """`assumed` has what the file does not say, and the certificate takes for granted."""

    is_about: bool
    assumed: dict[str, Any]
    finding: str

    def __bool__(self) -> bool:
        return self.is_about


@takes_model_options
def match_model(checked: CheckedFile, path: PathLike, *, model_options: ModelOptions) -> ModelMatch:
    """Is what `proofs.check_file` has accepted about the network in a file, to the last weight?"""
    if not (isinstance(checked, CheckedFile) and checked.valid):
        raise BadInput("only a certificate that proofs.check_file has accepted can be matched")
    document = checked.certificate.document
    if "network" not in document:
        return ModelMatch(False, {}, f"It is not about {path}, as it states no layered network.")
    reading = network_file(path, _with_tokens(model_options, document.get("domain", {})))
    in_floats = [claim for claim in document["claims"] if claim["claim"] == "right_in"]
    match = _match(document["network"], reading, path, in_floats)
    second = document["target"].get("answers_of")
    if second is None:
        return match
    if match:
        return replace(match, finding=f"{match.finding} That is the first of its two networks.")
    if other := _match(second, reading, path, []):
        return replace(other, finding=f"{other.finding} That is the second of its two networks.")
    return match


def _match(
    fields: dict[str, Any], reading: Reading, path: PathLike, in_floats: list[dict[str, Any]]
) -> ModelMatch:
    stated, differences = from_layers(fields), []
    for options, network in _candidates(reading, stated.outputs):
        differences.append(_difference(stated, network, bool(in_floats)))
        if differences[-1]:
            continue
        for claim in in_floats:
            if reason := misfit(reading, claim["format"], claim.get("then")):
                finding = f"It has the weights of {path}, but is not about how that runs: {reason}."
                return ModelMatch(False, {}, finding)
        open_ones = [key for key in ("inputs", "readout") if getattr(network, key) is None]
        assumed = {**reading.assumed, **options} | {key: getattr(stated, key) for key in open_ones}
        return ModelMatch(True, assumed, _is_about(path, assumed) + _labels(reading))
    return ModelMatch(False, {}, f"It is not about {path}: {differences[0]}.")


def _is_about(path: PathLike, assumed: dict[str, Any]) -> str:
    text = f"It is about the network in {path}"
    if "head" in assumed:
        text = f"It is about output {assumed['head']} of the network in {path}"
    parts = [in_words(*choice) for choice in assumed.items() if choice[0] != "head"]
    return f"{text}, given what that file does not say: {listed(parts)}." if parts else f"{text}."


def _labels(reading: Reading) -> str:
    """A certificate has none, so models that differ in their labels alone would pass for one."""
    if not reading.classes or reading.classes == tuple(range(len(reading.classes))):
        return ""
    labels = ", ".join(map(str, reading.classes))
    return f" The certificate's answers, in their order, are that model's labels {labels}."


def _with_tokens(model_options: ModelOptions, domain: dict[str, Any]) -> ModelOptions:
    """Where the caller does not name the model's tokens, the certificate does."""
    variables = domain.get("variables", [])
    if variables and model_options.domain is None and all(v["kind"] == "token" for v in variables):
        return replace(
            model_options, domain=", ".join(f"{v['name']}:{v['size']}" for v in variables)
        )
    return model_options


def _candidates(reading: Reading, outputs: int) -> Iterator[tuple[dict[str, Any], Network]]:
    own = reading.network
    rivals = reading.rivals + reading.departures
    others = (({rival.option: rival.value}, rival.network) for rival in rivals)
    for options, network in chain([({}, own)], others):
        network = replace(network, inputs=own.inputs, readout=own.readout)
        yield options, network
        for output in range(own.outputs) if outputs == 1 < network.outputs else ():
            yield options | {"head": output + 1}, network.head(output)


def _difference(stated: Network, own: Network, in_floats: bool) -> str | None:
    if (stated.widths, stated.kind) != (own.widths, own.kind):
        return f"that holds a {own} network, and the certificate a {stated} one"
    for key in ("inputs", "readout"):
        if getattr(own, key) not in (None, getattr(stated, key)):
            return f"that network is read with {in_words(key, getattr(own, key))}"
    has_groupings = any(layer.grouping for layer in stated.layers)
    pairs = zip(network_json(stated)["layers"], network_json(own)["layers"], strict=True)
    for number, (theirs, ours) in enumerate(pairs, 1):
        if in_floats and not _covers(theirs.get("folded"), ours.get("folded")):
            return f"in layer {number}, the model rounds more often than the certificate allows for"
        # Without groupings, a certificate speaks of single values, which is as true.
        apart = dict.fromkeys(["folded"] if has_groupings else ["folded", "grouping"])
        if theirs | apart != ours | apart:
            return f"layer {number} differs"
    return None


def _covers(stated: dict[str, Any] | None, own: dict[str, Any] | None) -> bool:
    if stated is None or own is None:
        return own is None
    sizes = ([each["roundings"], each["span"], *each["constants"]] for each in (stated, own))
    return all(theirs >= ours for theirs, ours in zip(*sizes, strict=True))
