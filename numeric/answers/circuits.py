"""Which parts suffice, whether others do too, and which are in every circuit."""

from collections.abc import Collection, Iterator

from cubecut.exact.network_proofs.circuits.circuit import Circuit
from cubecut.exact.network_proofs.circuits.others import OtherCircuits
from cubecut.exact.networks.parts import Part, heads_among, units_among
from cubecut.numeric.answers.sentences import Answer, Sentence
from cubecut.numeric.inspection.circuits import ROUNDING_FAILS
from cubecut.numeric.inspection.result import Inspection
from cubecut.runtime.errors import counted, listed

_OTHERS = {
    None: "set to 0",
    "listed": "held at their rounded means",
    "sampled": "held at their rounded means over a sample",
}
_STOPPED = Sentence("The search stopped before it had tried to drop each of them.")
_MOST_NAMED = 6


def what_suffices(found: Inspection) -> Answer:
    proof, circuit = found.proof, found.circuit
    short = f"{_it_has(found)}."
    said = [Sentence(short)]
    if proof is not None and not proof and circuit is None:
        is_uncounted = found.errors and not found.errors.is_exact and not found.request.identity
        otherwise = ", or its errors are counted" if is_uncounted else ""
        said.append(Sentence(f"Which suffice is asked only once it is proved right{otherwise}."))
    elif circuit is not None and found.network.parts:
        short, sentence = _about_the_circuit(found, circuit)
        said = [sentence] if circuit.is_finished else [sentence, _STOPPED]
        if circuit.others and circuit.places and not _can_spare_none(found, circuit):
            said += _about_others(found, circuit, circuit.others)
        said += _about_rounding(found, circuit)
    question = "How many units and heads?" if found.attention_heads else "How many hidden units?"
    return Answer(question, "", tuple(said), short)


def suffice(count: int) -> str:
    """
    >>> suffice(0), suffice(1), suffice(2)
    ('none is needed', '1 suffices', '2 suffice')
    """
    return {0: "none is needed", 1: "1 suffices"}.get(count, f"{count} suffice")


def so_many(parts: Collection[Part]) -> str:
    """As ``3 units and 1 head``."""
    units, heads = len(units_among(parts)), len(heads_among(parts))
    kinds = [counted(units, "unit")] if units or not heads else []
    return listed([*kinds, counted(heads, "head")] if heads else kinds)


def _it_has(found: Inspection) -> str:
    units, heads = len(found.units), len(found.attention_heads)
    if not heads:
        return f"It has {units}"
    attention = f"{counted(heads, 'head')} of attention"
    return f"It has {counted(units, 'unit')} and {attention}" if units else f"It has {attention}"


def _can_spare_none(found: Inspection, circuit: Circuit) -> bool:
    return circuit.lower == len(found.network.parts)


def _about_the_circuit(found: Inspection, circuit: Circuit) -> tuple[str, Sentence]:
    """In short, and in full."""
    has, others, count = _it_has(found), _OTHERS[circuit.means], len(circuit)
    proof = found.proof if circuit.keeps == "target" else circuit.proof
    assert proof is not None
    if _can_spare_none(found, circuit):
        short = f"{has}, and can spare none"
        fails = "is wrong" if circuit.keeps == "target" else "answers otherwise"
        text = f"{short}: with any of them {others}, it {fails} somewhere."
        return f"{short}.", Sentence(text, proof.certificate)
    if count == len(found.network.parts):
        short = f"{has}, and none was found that it can spare"
        text = f"{short}."
    else:
        purpose, result = _what_it_keeps(circuit)
        short = f"{has}, and {_these_suffice(found, circuit)}{purpose}"
        names = _named(found, circuit.places) if circuit.heads else None
        label = f"its circuit, {names}" if names else "its circuit"
        text = f"{short} ({label}): with the others {others}, {result}."
    if circuit.is_smallest:
        text += " That is proved to be the smallest size."
    elif circuit.lower > 1:
        text += f" No circuit has fewer than {circuit.lower}."
    is_claimed = count < len(found.network.parts) or circuit.lower
    return f"{short}.", Sentence(text, proof.certificate if is_claimed else None)


def _these_suffice(found: Inspection, circuit: Circuit) -> str:
    if not (found.attention_heads and found.units and circuit.places):
        return suffice(len(circuit))
    return f"{so_many(circuit.places)} {'suffice' if len(circuit) > 1 else 'suffices'}"


def _what_it_keeps(circuit: Circuit) -> tuple[str, str]:
    """What it suffices for, and what is proved."""
    if circuit.keeps == "target":
        return "", "it is still proved right"
    if circuit.keeps == "answers":
        return " to keep its own answers", "it is proved to answer as before, errors and all"
    result = f"it is proved wrong at no more than {circuit.errors:,}, which may be other inputs"
    if not circuit.errors:
        result = "it is even proved right on every input"
    return " to make no more errors than it does", result


def _about_others(found: Inspection, circuit: Circuit, others: OtherCircuits) -> Iterator[Sentence]:
    proved, undecided = [], []
    if others.another:
        names = _named(found, others.another)
        another = names or f"another set of {len(circuit)}"
        verb = "suffice" if names and len(circuit) > 1 else "suffices"
        proved.append(f"it is not the only one of its size, as {another} {verb} too")
    elif others.is_only is None:
        undecided.append("whether it is the only one of its size")
    elif len(circuit) < len(found.network.parts):
        proved.append("it is the only one of its size")
    if others.in_every:
        proved.append(_in_every_circuit(found, circuit, others))
    elif not others.undecided:
        kinds = {"unit": found.units, "head": found.attention_heads}
        proved.append(
            f"no {' or '.join(kind for kind in kinds if kinds[kind])} is in every circuit"
        )
    if others.undecided:
        which = _named(found, others.undecided) or f"{len(others.undecided)} of them"
        if len(others.undecided) == len(circuit) > 1:
            undecided.append("whether any of them is in every circuit")
        else:
            verb = "are" if others.undecided[1:] else "is"
            undecided.append(f"whether {which} {verb} in every circuit")
    if proved and others.proof:
        yield Sentence(f"Also proved: {', and '.join(proved)}.", others.proof.certificate)
    if undecided:
        yield Sentence(f"Undecided: {', and '.join(undecided)}.")


def _in_every_circuit(found: Inspection, circuit: Circuit, others: OtherCircuits) -> str:
    count = len(others.in_every)
    if count == len(circuit) > 1:
        return "each of them is in every circuit"
    which = _named(found, others.in_every) or f"{count} of them"
    only = "" if others.undecided or count == len(circuit) else "only "
    return f"{only}{which} {'are' if count > 1 else 'is'} in every circuit"


def _named(found: Inspection, parts: Collection[Part]) -> str | None:
    """As ``units 1 and 5``, if they are few."""
    if len(parts) > _MOST_NAMED:
        return None
    kinds: dict[str, Collection[Part]] = {"unit": units_among(parts), "head": heads_among(parts)}
    names = (
        f"{kind}{'s' if len(own) > 1 else ''} {_numbers(found, own)}"
        for kind, own in kinds.items()
        if own
    )
    return " with ".join(names)


def _numbers(found: Inspection, parts: Collection[Part]) -> str:
    """Of parts of one kind, each with its layer if the network has several of that kind."""
    every = found.attention_heads if heads_among(parts) else found.units
    is_deep = every[-1].layer > 1
    return listed([f"{p[0]}.{p[1]}" if is_deep else str(p[1]) for p in sorted(parts)])


def _about_rounding(found: Inspection, circuit: Circuit) -> Iterator[Sentence]:
    if circuit.integer_network and circuit.integer_proof:
        units = counted(len(circuit.integer_network.hidden_units), "unit")
        text = f"Rounded to small integers, with its output fitted anew, it is right with {units}."
        yield Sentence(text, circuit.integer_proof.certificate)
    elif found.absent.get("integer_circuit") == ROUNDING_FAILS:
        yield Sentence(f"Rounding it to integers failed: {ROUNDING_FAILS}.")
