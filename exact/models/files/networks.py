"""Files of trained networks. Nothing is unpickled beyond plain tensors."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.cube import natural_order
from cubecut.exact.models.files.kinds import READERS, binary_reader, read_written
from cubecut.exact.models.files.tensors import read_npz
from cubecut.exact.models.options import ModelOptions, passed_over, takes_model_options
from cubecut.exact.models.reading import Reading, Rival
from cubecut.exact.models.weights.matrices import as_from_scratch
from cubecut.exact.networks.activations import DEFAULT_ACTIVATION
from cubecut.exact.networks.documents import is_layered
from cubecut.exact.networks.network import LayeredNetwork
from cubecut.numeric import LayeredRun, Network, Run
from cubecut.numeric.api.networks import network_of, reading_of, start_of
from cubecut.numeric.storage.runs import is_run, run_file, run_from_json
from cubecut.proofs import MalformedCertificate
from cubecut.proofs.checker.certificate import FORMAT as CERTIFICATE
from cubecut.proofs.checker.networks.target import Tables
from cubecut.runtime.errors import BadInput, argument
from cubecut.runtime.files import PathLike, read_text, reading, suffix_of

SUFFIXES = (".json", *READERS)


@dataclass(frozen=True)
class NetworkFile:
    """`run` is set if the file was a saved run, whose last network this is.

    `network` is as `numeric.as_network` gives it, and `imported` has the weights as stored.
    `activation` is the file's own. `assumed_activation` says that it is sigmoid only because an
    .npz file has the keys of our format.
    """

    network: Network | LayeredNetwork
    run: Run | LayeredRun | None
    activation: str
    assumed_activation: bool
    imported: Reading

    @property
    def start(self) -> Run | LayeredRun | Network | LayeredNetwork:
        """What training can start from."""
        self.require_activation()
        return self.run or start_of(self.imported)

    def require_activation(self) -> None:
        """For a use that has no verdict, which could show that sigmoids are not meant."""
        if self.assumed_activation:
            raise BadInput(
                f"the .npz file does not name its activation; give {argument('activation')}"
            )


@takes_model_options
def read_network(path: PathLike, *, choices: ModelOptions) -> NetworkFile:
    """From any file that docs/inputs.md lists. The options are those of `numeric.as_layered`."""
    file = network_file(path, choices)
    file.imported.without_target()
    return file


def network_file(path: PathLike, choices: ModelOptions) -> NetworkFile:
    """Its reading may have rivals, which the caller must heed."""
    with reading(run_file(path)) as file:
        reader = binary_reader(file) or read_written
        contents = reader(file)
        model, run = contents.model, None
        if contents.is_json:
            if not isinstance(model, dict):
                raise BadInput(
                    "a network needs the keys W1, b1, w2, b2, or layers, or a state dict's"
                )
            run = Run.of(run_from_json(model)) if is_run(model) else None
            model = run or network_in(model)
        elif reader is not read_npz:
            model = as_from_scratch(model)
        imported = reading_of(model, choices)
        imported = replace(
            imported,
            notes=(*contents.notes, *imported.notes),
            number_format=contents.number_format or imported.number_format,
        )
        if contents.is_json and {"architecture", "target", "claims"} <= contents.model.keys():
            network = _on_all_inputs(imported.network, contents.model["target"])
            imported = replace(imported, network=network)
        if not contents.is_json:
            imported = _perhaps_not_ours(imported)
        return NetworkFile(
            network_of(model, imported),
            run,
            "/".join(imported.network.activations) or choices.activation or DEFAULT_ACTIVATION,
            "activation" in imported.assumed and not contents.is_json,
            imported,
        )


def _perhaps_not_ours(imported: Reading) -> Reading:
    """Arrays from a user's own script may have our keys by chance, and then mean anything."""
    units = (
        Rival("activation", name, partial(imported.network.with_activation, name))
        for name in ("relu", "tanh")
        if "activation" in imported.assumed
    )
    rivals = imported.rivals + imported.departures
    return replace(imported, rivals=rivals, departures=tuple(units))


def network_in(document: Any) -> Any:
    """The network in a run, a certificate or a command's output; otherwise the document itself."""
    if not isinstance(document, dict):
        return document
    claims = document["claims"] if isinstance(document.get("claims"), list) else []
    parts = [
        document,
        *claims,
        *(claim.get("evidence") for claim in claims if isinstance(claim, dict)),
    ]
    built = (part["network"] for part in parts if isinstance(part, dict) and "network" in part)
    exact = ({"inputs": Coding.SIGNS} | network for network in built if _is_ours(network))
    return document["final"] if _is_ours(document.get("final")) else next(exact, document)


def _on_all_inputs(network: LayeredNetwork, stated: object) -> LayeredNetwork:
    """In the certificate of a width, the network reads the target's support alone."""
    try:
        target = Tables.read(stated)
    except MalformedCertificate as error:
        raise BadInput(str(error)) from None
    if network.n != len(target.support):
        raise BadInput("its network must have as many inputs as its target's support")
    return network.among(target.support, target.n)


def _is_ours(network: object) -> bool:
    return isinstance(network, dict) and ("W1" in network or is_layered(network))


@takes_model_options
def read_checkpoints(
    paths: PathLike | Sequence[PathLike], *, choices: ModelOptions
) -> dict[int, NetworkFile]:
    """The networks in a folder, or in a list of files, by epoch.

    The epoch is the number in each file's name. If no name has one, a list counts from 0.
    """
    return checkpoint_files(paths, choices)


def checkpoint_files(
    paths: PathLike | Sequence[PathLike], choices: ModelOptions
) -> dict[int, NetworkFile]:
    others: list[Path] = []
    if isinstance(paths, Sequence) and not isinstance(paths, str):
        files = list(map(Path, paths))
    else:
        files, others = _in_folder(paths)
    pairs = zip(_epochs(files), files, strict=True)
    found = {epoch: network_file(file, choices) for epoch, file in pairs}
    last = found[max(found)]
    last.imported.beyond_doubt()
    notes = last.imported.notes + passed_over(file.name for file in others)
    return found | {max(found): replace(last, imported=replace(last.imported, notes=notes))}


def _in_folder(path: PathLike) -> tuple[list[Path], list[Path]]:
    """Its checkpoints, and the JSON files beside them that are none."""
    with reading(path) as folder:
        every = (f for f in folder.iterdir() if suffix_of(f) in SUFFIXES)
        named = sorted(every, key=lambda file: natural_order(file.name))
        named = [file for file in named if not file.name.startswith(".")]
        others = [file for file in named if _is_beside_checkpoints(file)]
        files = [file for file in named if file not in others]
        if not files:
            raise BadInput(f"the folder holds no network that ends in one of {', '.join(SUFFIXES)}")
        if not any(map(_numbers, files)) and len(files) > 1:
            raise BadInput("the files' names hold no epochs; list the files in their order")
    return files, others


def _is_beside_checkpoints(file: Path) -> bool:
    """A certificate, or JSON that has no epoch in its name and no matrix in it."""
    if suffix_of(file) != ".json":
        return False
    with reading(file):
        text = read_text(file)
    if re.search(rf'"format"\s*:\s*"{CERTIFICATE}"', text):
        return True
    return not _numbers(file) and not re.search(r"\[\s*\[", text)


def _numbers(file: Path) -> list[int]:
    """The number marked as the epoch, or else all whole numbers: a decimal is a loss or a score."""
    marked = re.findall(
        r"(?:epoch|(?<![a-z])ep|step|iter(?:ation)?)s?[-_= ]?([0-9]+)", file.stem.lower()
    )
    return list(
        map(int, marked[:1] or re.findall("[0-9]+", re.sub(r"[0-9]+\.[0-9]+", " ", file.stem)))
    )


def _epochs(files: list[Path]) -> Sequence[int]:
    numbers = list(map(_numbers, files))
    if not any(numbers):
        return range(len(files))
    telling = {column for column in zip(*numbers, strict=False) if len(set(column)) == len(files)}
    if len(telling) == 1 or len(files) == 1:
        return max(telling)
    odd = next((file for file, found in zip(files, numbers, strict=True) if not found), files[-1])
    raise BadInput(f"{odd}: every checkpoint's name needs its own epoch, as in epoch_200.pt")
