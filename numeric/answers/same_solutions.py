"""Whether two networks are the same solution, in words."""

from cubecut.exact.geometry.symmetry import Symmetry
from cubecut.exact.network_proofs.circuits.classes import SameSolution
from cubecut.exact.networks.excerpt import Excerpt
from cubecut.numeric.answers.sentences import Answer, Sentence
from cubecut.runtime.errors import listed

_QUESTION = "Are they the same solution?"


def same_solution_answer(found: SameSolution) -> Answer:
    if found.verdict == "unknown":
        assert found.reason
        why = f"{found.reason[0].upper()}{found.reason[1:]}."
        return Answer(_QUESTION, "Not known.", (Sentence(why),))
    if found.symmetry is None:
        text = (
            "Their hidden units differ under every symmetry of the target, in any order and at any "
            "scale. Each network may hold other circuits too."
        )
        return Answer(_QUESTION, "Not by the integer circuits that were found.", (Sentence(text),))
    text = "These have the same hidden units, but for order and scale"
    if found.circuits[0] and found.circuits[0].has_only_steps:
        text = "These have the same splits"
    if moves := _moves(found.symmetry, found.input_names):
        text += f", where B reads {listed(moves)}. That is a symmetry of the target"
    verdict = "Yes, by the integer circuits that were found."
    texts = [f"{text}."]
    if found.rounded_in:
        units = listed(unit for _, unit in found.rounded_units)
        texts.append(
            f"{found.rounded_in} holds another circuit too. This one is rounded from its units "
            f"{units}, which were picked to match, and has new output weights."
        )
    return Answer(_QUESTION, verdict, tuple(map(Sentence, texts)))


def _moves(symmetry: Symmetry, names: tuple[str, ...]) -> list[str]:
    return [
        f"{'-' if sign < 0 else ''}{names[new]} for {names[old]}"
        for new, (old, sign) in enumerate(zip(symmetry.order, symmetry.signs, strict=True))
        if (old, sign) != (new, 1)
    ]


def circuits_in_words(found: SameSolution | None) -> dict[str, list[str]]:
    """The equations of each integer circuit, by its caption."""
    if found is None:
        return {}
    return {
        f"{label}'s integer circuit, over -1/+1 inputs": Excerpt(circuit, units).equations(
            found.input_names
        )
        for label, circuit, units in zip("AB", found.circuits, found.circuit_units, strict=True)
        if circuit is not None
    }
