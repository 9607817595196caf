"""How few units could do it?

What it has, how many of those suffice, and the minimum are three numbers.
"""

from collections.abc import Iterator

from cubecut.exact import Bounds
from cubecut.exact.networks.excerpt import Excerpt
from cubecut.numeric.answers.circuits import suffice
from cubecut.numeric.answers.sentences import Answer, Sentence
from cubecut.numeric.inspection.result import Inspection
from cubecut.proofs.checker.widths.architecture import UNITS
from cubecut.runtime.errors import counted


def integer_circuit(found: Inspection) -> tuple[str, list[str]] | None:
    """A caption, which sets it beside the minimum, and its equations."""
    circuit = found.circuit
    if circuit is None or circuit.integer_network is None:
        return None
    network = circuit.integer_network
    units = counted(len(network.hidden_units), f"{network.kind} unit".strip())
    caption = f"The circuit in integers, over -1/+1 inputs, is proved right with {units}."
    alike = found.threshold or found
    minimum, bounds = alike.minimum, alike.minimum_bounds
    if minimum and bounds and minimum.architecture.activation in network.activations:
        scope = alike.bases["minimum"].scope
        caption += f" The minimum for {minimum.architecture} is {_value(bounds)}{scope}."
    return caption, Excerpt(network, circuit.integer_units).equations(found.target.input_names)


def _value(fewest: Bounds) -> str:
    return str(fewest) if fewest.settled else f"at least {fewest.lower}"


def is_that_the_minimum(found: Inspection) -> Iterator[Answer]:
    has, minimum, fewest = len(found.units), found.minimum, found.minimum_bounds
    needs = None if found.right_circuit is None else len(found.right_circuit.units)
    if minimum and fewest:
        units = str(minimum.architecture)
        if minimum.architecture.activation not in found.network.activations:
            units += f", which do what {found.network.kind} units do"
        kind = f"its architecture ({units})"
        if found.layers_without_biases:
            kind = f"{units}, with biases,"
        verdict, more = against_minimum(has, needs, fewest)
        said = [*_the_minimum(found, kind, needs), *more]
        if found.layers_without_biases and verdict != "Yes.":
            verdict, said = _without_biases(found, verdict, said)
        short = _in_short(found)
    elif found.target.is_on_corners and has:
        verdict = "No, its circuit is smaller." if needs is not None and needs < has else ""
        reason = found.absent.get("minimum", "solve can seek it")
        said = [Sentence(f"The minimum is not known: {reason}.")]
        short = "The minimum is not known."
    else:
        return
    yield Answer(f"Is {has} the minimum?", verdict, tuple(said), short)


def _in_short(found: Inspection) -> str:
    assert found.minimum and found.minimum_bounds
    architecture, scope = found.minimum.architecture, found.bases["minimum"].scope
    wires = " with shortcuts" if architecture.shortcuts else ""
    value = _value(found.minimum_bounds)
    return f"For one layer of {UNITS[architecture.activation]} units{wires} it is {value}{scope}."


def _without_biases(
    found: Inspection, verdict: str, said: list[Sentence]
) -> tuple[str, list[Sentence]]:
    """A lower bound holds for it all the same, but it may have no smaller network."""
    names = {1: "hidden layer", 2: "output layer"}
    layers = " or ".join(names[number] for number in found.layers_without_biases)
    text = (
        f"This network has no biases in its {layers}, and without them the minimum may be larger."
    )
    if verdict == "No." and len(found.right_circuit or found.units) == len(found.units):
        verdict = "Undecided."
    return verdict, [*said, Sentence(text)]


def minimum_as_steps(found: Inspection) -> Iterator[Answer]:
    steps = found.as_steps
    if steps is None or steps.proof is None:
        return
    has = len(found.units)
    question = f"As steps, is {has} the minimum?"
    if steps.bases["outputs"].training_rows_only:
        question = f"As steps, is {has} the minimum for the training rows alone?"
    needs, said = _what_the_steps_need(found, steps)
    verdict, short = "", said[0].text
    minimum, fewest = steps.minimum, steps.minimum_bounds
    if minimum and fewest:
        kind = "steps with shortcuts" if minimum.architecture.shortcuts else "steps"
        kind += ", shared by all heads," if len(steps.scores.outputs) > 1 else " (the width)"
        verdict, more = against_minimum(has, needs, fewest, "that reading")
        said += [*_the_minimum(steps, kind, needs), *more]
        short = _in_short(steps)
    yield Answer(question, verdict, tuple(said), short)


def _what_the_steps_need(found: Inspection, steps: Inspection) -> tuple[int | None, list[Sentence]]:
    """How many of them are proved to do, if the threshold reading is right."""
    assert steps.proof is not None
    has, whole, core = len(found.units), found.in_integers, found.needed_in_integers
    is_right = f"Its threshold reading is right with the {counted(has, 'unit')} that it has."
    if whole:
        said = [Sentence(is_right, whole.certificate)]
        if core and core.width < has:
            text = f"With a new output unit, {suffice(core.width)}."
            said.append(Sentence(text, core.certificate))
        return (core or whole).width, said
    if steps.circuit is None:
        state = "proved wrong" if steps.proof.counterexample else "neither proved nor refuted"
        return None, [Sentence(f"Its threshold reading is {state}.", steps.proof.certificate)]
    needs = len(steps.circuit.units)
    if needs < has:
        is_right += f" With the others set to 0, {suffice(needs)}."
    return needs, [Sentence(is_right, steps.proof.certificate)]


def against_minimum(
    has: int, needs: int | None, fewest: Bounds, request: str = "it"
) -> tuple[str, list[Sentence]]:
    """Has it the fewest units, and what follows? `needs` is None unless it is right."""
    if has < fewest.lower:
        return "Too few.", [Sentence(f"With {has}, no training can make {request} right.")]
    if needs is None:
        return "", []
    if needs == fewest.lower < has:
        return "No.", [Sentence(f"The network would be minimal with only {needs} of its units.")]
    if needs == fewest.lower:
        return "Yes.", []
    is_beaten = needs < has or (fewest.upper is not None and fewest.upper < has)
    return "No." if is_beaten else "Undecided.", []


def _the_minimum(found: Inspection, kind: str, needs: int | None) -> list[Sentence]:
    """Its certificate may prove less than is known, and stands only beside what it proves."""
    minimum, fewest = found.minimum, found.minimum_bounds
    assert minimum and fewest
    opening, scope = f"The minimum for {kind} is", found.bases["minimum"].scope
    if minimum.width.settled:
        return [Sentence(f"{opening} {fewest}{scope}.", minimum.certificate)]
    if fewest.settled:
        return [
            Sentence(f"{opening} {fewest}{scope}."),
            Sentence("A network of that size is proved right above."),
            Sentence("No smaller one can be.", minimum.certificate),
        ]
    value = f"undecided: at least {fewest.lower}" if fewest.lower else "undecided"
    most = len(found.units) if needs is None else needs - 1  # a larger bound tells nothing new
    if fewest.upper is None or fewest.upper > most:
        return [Sentence(f"{opening} {value}{scope}.", minimum.certificate)]
    if fewest.upper == minimum.width.upper:
        value += f", and at most {fewest.upper}"
        return [Sentence(f"{opening} {value}{scope}.", minimum.certificate)]
    stated = Sentence(f"{opening} {value}{scope}.", minimum.certificate)
    return [stated, Sentence(f"The network in integers shows that it is at most {fewest.upper}.")]
