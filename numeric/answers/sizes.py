"""Which units does it need, and how few could do it?

What it has, what it needs and the minimum are three numbers.
"""

from collections.abc import Iterator

from cubecut.exact import Bounds
from cubecut.exact.network_proofs.circuits.circuit import Circuit
from cubecut.numeric.answers.sentences import Answer, Sentence
from cubecut.numeric.inspection.circuits import ROUNDING_FAILS
from cubecut.numeric.inspection.result import Inspection
from cubecut.proofs.checker.widths.architecture import UNITS
from cubecut.runtime.errors import counted

_OTHERS = {
    None: "set to 0",
    "listed": "held at their rounded means",
    "sampled": "held at their rounded means over a sample",
}
_STOPPED = Sentence("The search stopped before it had tried to drop every unit.")


def what_it_needs(found: Inspection) -> Answer:
    has, proof, circuit = len(found.units), found.proof, found.circuit
    short = f"It has {has}."
    said = [Sentence(short)]
    if proof is not None and circuit is None:
        is_uncounted = found.errors and not found.errors.is_exact and not found.request.identity
        otherwise = ", or its errors are counted" if is_uncounted else ""
        said.append(Sentence(f"What it needs is asked only once it is proved right{otherwise}."))
    elif circuit is not None and circuit.keeps != "target":
        short, sentence = _about_an_imperfect_circuit(circuit, has)
        said = [sentence] if circuit.is_finished else [sentence, _STOPPED]
    elif proof is not None and circuit is not None and has:
        short, text = _about_the_circuit(circuit, has, found.fewest)
        said = [Sentence(text, proof.certificate if circuit.lower or len(circuit) < has else None)]
        if not circuit.is_finished:
            said.append(_STOPPED)
        said += _about_rounding(found, circuit)
    return Answer("How many hidden units?", "", tuple(said), short)


def _about_an_imperfect_circuit(circuit: Circuit, has: int) -> tuple[str, Sentence]:
    """In short, and in full."""
    count, others = len(circuit), f"with the others {_OTHERS[circuit.means]}"
    if count == has:
        short = f"It has {has}, and none was found that it can spare."
        return short, Sentence(short)
    if circuit.keeps == "answers":
        short = f"It has {has}, and needs at most {count} to keep its own answers."
        result = "it is proved to answer as before, errors and all"
    else:
        short = f"It has {has}, and needs at most {count} to make no more errors than it does."
        result = f"it is proved wrong at no more than {circuit.errors:,}, which may be other inputs"
        if not circuit.errors:
            result = "it is even proved right on every input"
    assert circuit.proof
    text = f"{short[:-1]} (its circuit): {others}, {result}."
    return short, Sentence(text, circuit.proof.certificate)


def _about_the_circuit(circuit: Circuit, has: int, fewest: Bounds | None) -> tuple[str, str]:
    """In short, and in full."""
    others, count = _OTHERS[circuit.means], len(circuit)
    if count == has and circuit.is_smallest:
        short = f"It has {has}, and can spare none."
        return short, f"{short[:-1]}: with any of them {others}, it is wrong somewhere."
    if count == has:
        short = text = f"It has {has}, and none was found that it can spare."
    else:
        needs = str(count) if circuit.is_smallest else _needed(count, fewest)
        short = f"It has {has}, and needs {needs}."
        text = f"{short[:-1]} (its circuit): with the others {others}, it is still proved right."
    if circuit.is_smallest:
        text += " That is proved to be the smallest circuit."
    elif circuit.lower > 1:
        text += f" No circuit has fewer than {circuit.lower}."
    return short, text


def _about_rounding(found: Inspection, circuit: Circuit) -> Iterator[Sentence]:
    if circuit.integer_network and circuit.integer_proof:
        units = counted(len(circuit.integer_network.hidden_units), "unit")
        text = f"Rounded to small integers, with its output fitted anew, it is right with {units}."
        yield Sentence(text, circuit.integer_proof.certificate)
    elif found.absent.get("integer_circuit") == ROUNDING_FAILS:
        yield Sentence(f"Rounding it to integers failed: {ROUNDING_FAILS}.")


def integer_circuit(found: Inspection) -> tuple[str, list[str]] | None:
    """A caption, which sets it beside the minimum, and its equations."""
    network = found.circuit.integer_network if found.circuit else None
    if network is None:
        return None
    units = counted(len(network.hidden_units), f"{network.kind} unit".strip())
    caption = f"The circuit in integers, over -1/+1 inputs, is proved right with {units}."
    alike = found.threshold or found
    minimum, bounds = alike.minimum, alike.minimum_bounds
    if minimum and bounds and minimum.architecture.activation in network.activations:
        scope = alike.bases["minimum"].scope
        caption += f" The minimum for {minimum.architecture} is {_value(bounds)}{scope}."
    return caption, network.equations(found.target.input_names)


def _value(fewest: Bounds) -> str:
    return str(fewest) if fewest.settled else f"at least {fewest.lower}"


def _needed(count: int, fewest: Bounds | None) -> str:
    """Without a proof that no circuit is smaller, the minimum may still show it."""
    return f"at most {count}" if count > (fewest.lower if fewest else 0) else str(count)


def is_that_the_minimum(found: Inspection) -> Iterator[Answer]:
    has, minimum, fewest = len(found.units), found.minimum, found.minimum_bounds
    needs = None if found.right_circuit is None else len(found.right_circuit)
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
            text = f"With a new output unit, it needs {_needed(core.width, found.width)}."
            said.append(Sentence(text, core.certificate))
        return (core or whole).width, said
    if steps.circuit is None:
        state = "proved wrong" if steps.proof.counterexample else "neither proved nor refuted"
        return None, [Sentence(f"Its threshold reading is {state}.", steps.proof.certificate)]
    needs = len(steps.circuit)
    if needs < has:
        is_right += f" With the others set to 0, it needs {_needed(needs, steps.fewest)}."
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
        units = counted(needs, "unit")
        return "No.", [
            Sentence(f"The network would be minimal with only the {units} that it needs.")
        ]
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
