"""That two networks differ must not rest on a default: if another choice makes them agree, ask."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from cubecut.exact import Network
from cubecut.exact.geometry.arrays import Signs
from cubecut.exact.models.reading import Reading, flags
from cubecut.exact.network_proofs.assumptions import require_no_guess
from cubecut.exact.network_proofs.branch_and_bound.costs import SECOND, Budget
from cubecut.exact.network_proofs.prover import Proof, Prover
from cubecut.exact.network_proofs.scores import first_sample
from cubecut.exact.networks.network import READOUTS
from cubecut.exact.targets.target import Target
from cubecut.numeric.differences.result import Difference
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, naming

_WORK_FOR_ALL_CHOICES = 4 * SECOND


def require_no_guesses(found: Difference, deadline: Deadline) -> None:
    """A network that is right on a target has shown that it was read as meant."""
    is_right_a = any(not effect.errors_a.upper for effect in found.targets)
    is_right_b = any(not effect.errors_b.upper for effect in found.targets)
    for effect in found.targets:
        for label, reading, errors, is_right in (
            ("A", found.a, effect.errors_a, is_right_a),
            ("B", found.b, effect.errors_b, is_right_b),
        ):
            if errors.lower and not is_right:
                with naming(f"{label}, on {effect.target.name}"):
                    require_no_guess(reading, effect.target, Proof("refuted"), deadline)
    if found.differ.lower:
        a = replace(found.a, assumed={}) if is_right_a else found.a
        b = replace(found.b, assumed={}) if is_right_b else found.b
        _require_no_agreement(a, b, found.scope, deadline)


@np.errstate(all="ignore")
def _require_no_agreement(a: Reading, b: Reading, scope: Target, deadline: Deadline) -> None:
    """An undecided choice counts too, if it passes a sample that the defaults fail."""
    sample, budget = first_sample(a.network, scope), Budget(_WORK_FOR_ALL_CHOICES)
    is_near = _seem_to_agree(a.network, b.network, sample)
    for first, second in list(product(_choices(a), _choices(b)))[1:]:
        if not _seem_to_agree(first, second, sample):
            continue
        answers = Target.answers_of(first, scope.domain)
        verdict = Prover(second, answers, deadline, budget=budget).decide().verdict
        if verdict == "refuted" or (verdict == "undecided" and is_near):
            continue
        options = [
            option
            for option in ("inputs", "readout")
            if _value(option, first, second) != _value(option, a.network, b.network)
        ]
        own = flags({option: _value(option, a.network, b.network) for option in options})
        other = flags({option: _value(option, first, second) for option in options})
        where = "everywhere" if verdict == "proved" else "at each input that was tried"
        raise BadInput(
            f"the networks agree {where} with {other}, and differ with the default, {own}; "
            "give the one that you mean"
        )


def _choices(reading: Reading) -> Iterator[Network]:
    """Its own comes first."""
    own = reading.network
    codings = [own.coding, own.coding.other] if "inputs" in reading.assumed else [own.coding]
    ruled_out = {
        "value": reading.ending != "linear",
        "class": own.outputs == 1,
        own.readout: True,
    }
    others = [each for each in READOUTS if "readout" in reading.assumed and not ruled_out.get(each)]
    for readout, coding in product([own.readout, *others], codings):
        yield replace(own, inputs=coding, readout=readout)


def _seem_to_agree(a: Network, b: Network, corners: Signs) -> bool:
    """A choice under which both give one answer everywhere is not the one that is meant."""
    if a.outputs == b.outputs and (a.readout == "class") != (b.readout == "class"):
        return False
    first, second = (each.answers(each.coding.rows(corners)) for each in (a, b))
    return np.array_equal(first, second) and bool((first != first[0]).any())


def _value(option: str, a: Network, b: Network) -> str:
    """One for both networks, or A's and B's."""
    return "/".join(dict.fromkeys(str(getattr(each, option)) for each in (a, b)))
