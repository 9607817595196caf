"""A difference of two networks in words, and as JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from cubecut.exact.models.reading import Reading
from cubecut.exact.network_proofs.errors import Count
from cubecut.exact.targets.target import count_text
from cubecut.numeric.answers.sentences import Answer, Sentence
from cubecut.numeric.describing.changes import CHANGES, KEPT_FROM, STEP_KEPT_FROM
from cubecut.numeric.differences.matching import UnitPair
from cubecut.numeric.differences.result import Difference, Effect, json_of
from cubecut.runtime.errors import argument, counted, listed
from cubecut.runtime.screen import Aside, Part, answer_of
from cubecut.runtime.table import Table

_MOST_NAMED, _MOST_POINTS, _MOST_EPOCHS = 6, 3, 6
_MEANINGS = (
    '"Likeness" is the correlation of two units\' values, where a sigmoid, tanh or step counts as '
    f"on or off. A unit is kept from {KEPT_FROM:.3f} up, or if it counts as on or off, from "
    f'{STEP_KEPT_FROM}. "Turned by" is the angle between their normals, in degrees. An idle unit '
    "is the same at every input."
)


@answer_of.register(Difference)
def _in_words(found: Difference) -> Iterator[Part]:
    yield from (*introduction(found), "", *map(str, headline(found)))
    if found.targets:
        yield from ("", targets_table(found))
    if len(found.differ.by_output) > 1 and found.differ.upper:
        rows = [(k, _figure(count)) for k, count in enumerate(found.differ.by_output, 1)]
        yield Aside("the outputs", ["", Table(["output", "differ"], rows)])
    if found.units:
        yield Aside("the units", ["", replace(found.table(), title="Units"), _MEANINGS])
    if found.differ.statement and not found.through:
        yield Aside("what the checker verified", ["", f"Checked: {found.differ.statement}"])


def introduction(found: Difference) -> list[str]:
    """The networks, the targets as they were understood, and what had to be assumed."""
    lines = []
    for label, name, reading in zip("AB", found.names, (found.a, found.b), strict=True):
        lines.append(f"{label}: {', '.join(filter(None, [name, reading.network.description]))}")
    for role, effect in _by_role(found):
        lines += f"{role.capitalize()}: {effect.target.echo}".splitlines()
    if found.scope.stated and not found.targets:
        lines.append(f"On the domain {found.scope.stated.text!r}")
    return lines + notes(found)


def notes(found: Difference) -> list[str]:
    of_a, of_b = list(found.a.remarks), list(found.b.remarks)
    return [
        *(f"A and B: {remark}" if remark in of_b else f"A: {remark}" for remark in of_a),
        *(f"B: {remark}" for remark in of_b if remark not in of_a),
    ]


def headline(found: Difference) -> list[Answer]:
    answers = (_agreement(found), _effect(found), _units(found), _training(found))
    return [answer for answer in answers if answer]


def _answer(question: str, verdict: str, sentences: Sequence[str]) -> Answer:
    return Answer(question, verdict, tuple(map(Sentence, sentences)))


def _figure(count: Count) -> int | str:
    return count.lower if count.is_exact else f"{count.lower} to {count.upper}"


def _inputs(found: Difference) -> str:
    scope, size = found.scope, found.differ.of
    if not scope.is_on_corners:
        return counted(size, "point")
    if size < 1 << scope.n:
        return f"{count_text(size)} inputs of the domain"
    return f"{size if scope.n <= 12 else f'2^{scope.n}'} inputs"


def _agreement(found: Difference) -> Answer:
    differ, inputs = found.differ, _inputs(found)
    verdict = {True: "Yes.", False: "No.", None: "Undecided."}[found.agree]
    how = "proved in exact arithmetic" if found.scope.is_on_corners else "as computed in doubles"
    if found.agree:
        sentences = [f"They agree on all {inputs}, {how}."]
    elif differ.is_exact:
        sentences = [f"They differ at exactly {differ.lower} of the {inputs}, {how}."]
    elif differ.lower or differ.upper < differ.of:
        least = f"at least {differ.lower} and " if differ.lower else ""
        sentences = [f"They differ at {least}at most {differ.upper} of the {inputs}, {how}."]
    else:
        sentences = [f"Nothing is proved of the {inputs}."]
    if found.through:
        sentences.append(f"That follows from their errors on {found.through.name}.")
    if not differ.is_exact:
        sentences.append(_why_open(found))
    if not found.scope.is_on_corners:
        sentences.append("That says nothing of other points.")
    sentences += _where(found)
    return _answer("Do they give the same answers?", verdict, sentences)


def _why_open(found: Difference) -> str:
    for network in (found.a.network, found.b.network):
        if not network.is_provable:
            return f"There are no proofs for {network.kind} units."
    return f"A longer {argument('time_limit')} may settle the count."


def _where(found: Difference) -> list[str]:
    if found.points:
        points = list(map(found.scope.text, found.points[:_MOST_POINTS]))
        are_all = len(points) == len(found.points)
        return [f"They differ at {listed(points)}{'' if are_all else ', among others'}."]
    return []


def _by_role(found: Difference) -> Iterator[tuple[str, Effect]]:
    roles = ["old target", "new target"] if len(found.targets) > 1 else ["target"]
    return zip(roles, found.targets, strict=False)


def _effect(found: Difference) -> Answer | None:
    if not found.targets:
        return None
    role, effect = list(_by_role(found))[-1]
    noun = "Inputs" if found.scope.is_on_corners else "Points"
    sentences = [
        f"{noun} fixed on the {role} (A is wrong, and B right): {_figure(effect.fixed)}.",
        f"Broken (A is right, and B wrong): {_figure(effect.broken)}.",
    ]
    counts = (count for each in found.targets for count in each.counts.values())
    if found.differ.is_exact and not all(count.is_exact for count in counts):
        sentences.append(_why_open(found))
    return _answer("What was fixed, and what broken?", "", sentences)


def targets_table(found: Difference) -> Table:
    rows = [
        (role, effect.fixed.of, *map(_figure, effect.counts.values()))
        for role, effect in _by_role(found)
    ]
    return Table(["on the", "of", "A is wrong", "B is wrong", "fixed", "broken"], rows)


def _units(found: Difference) -> Answer:
    question = "What became of the units?"
    if not found.units_basis:
        return _answer(question, "", [f"They were not matched, as {found.absent['units']}."])
    is_deep = any(max(pair.layer, pair.b_layer) > 1 for pair in found.units)
    sentences = []
    for change in CHANGES:
        own = [pair for pair in found.units if pair.change == change]
        for is_idle in (False, True):
            if pairs := [pair for pair in own if pair.is_idle == is_idle]:
                sentences.append(_about(pairs, is_deep=is_deep))
    if any(pair.a and pair.b and pair.a != pair.b for pair in found.units):
        sentences.append("B has them in other places.")
    if not found.units_basis.is_certain:
        sentences.append("That is judged on a sample of the inputs.")
    return _answer(question, "", sentences)


def _about(pairs: Sequence[UnitPair], *, is_deep: bool) -> str:
    """They have one change, and all or none of them are idle."""
    change, noun = pairs[0].change, "idle unit" if pairs[0].is_idle else "unit"
    who, were = counted(len(pairs), noun), "was" if len(pairs) == 1 else "were"
    if len(pairs) <= _MOST_NAMED:
        units = [(p.b_layer, p.b) if change == "recruited" else (p.layer, p.a) for p in pairs]
        names = listed(f"{layer}.{unit}" if is_deep else unit for layer, unit in units)
        who = f"{noun.capitalize()}{'' if len(pairs) == 1 else 's'} {names}"
        if change == "recruited" and any(pair.a != pair.b for pair in pairs):
            who += " of B"
    angles = sorted(round(p.angle_degrees) for p in pairs if p.angle_degrees is not None)
    if change == "recruited" and all(pair.a for pair in pairs):
        return f"{who} {were} recruited from idle."
    if change in ("recruited", "dropped") or pairs[0].is_idle or not angles:
        return f"{who} {were} {change}."
    if change == "kept":
        return f"{who} {were} kept, {'within' if angles[-1] else 'at'} {angles[-1]} degrees."
    span = " to ".join(map(str, dict.fromkeys([angles[0], angles[-1]])))
    return f"{who} turned by {span} degrees."


def _training(found: Difference) -> Answer | None:
    run, sentences = found.run, []
    if run is None:
        return None
    if found.planes_needed:
        sentences.append(f"Planes that {run.target.name} needs: {found.planes_needed}.")
    epochs = sorted({event.epoch for event in run.events})
    if epochs and run.events_capped_at is None:
        when = f"from epoch {epochs[0]} to {epochs[-1]}"
        if len(epochs) <= _MOST_EPOCHS:
            when = f"at epoch{'s' if len(epochs) > 1 else ''} {listed(epochs)}"
        sentences.append(f"A {run.noun}'s code changed {counted(len(run.events), 'time')}, {when}.")
    for who, epoch in (
        ("The network", run.solved_at.sigmoid),
        ("Its threshold reading", run.solved_at.threshold),
    ):
        if epoch is not None:
            sentences.append(f"{who} is right on its training rows from epoch {epoch}.")
    return _answer("How did training get there?", "", sentences) if sentences else None


@json_of.register(Difference)
def _as_json(found: Difference) -> dict[str, Any]:
    differ = found.differ
    return {
        "a": _network_json(found.names[0], found.a),
        "b": _network_json(found.names[1], found.b),
        "n": found.scope.n,
        "agree": found.agree,
        "differ": differ.to_json(),
        "differ_by_output": [count.to_json() for count in differ.by_output],
        "basis": "proved" if found.scope.is_on_corners else "rows",
        "statement": differ.statement,
        "through": found.through and found.through.name,
        "points": None if found.scope.is_on_corners else list(map(list, found.points)),
        "fixed": found.fixed,
        "broken": found.broken,
        "targets": [effect.to_json() for effect in found.targets],
        "units": list(map(asdict, found.units)),
        "units_basis": found.units_basis and found.units_basis.to_json(),
        "training": _training_json(found),
        "notes": notes(found),
        "absent": dict(found.absent),
    }


def _network_json(name: str | None, reading: Reading) -> dict[str, Any]:
    network = reading.network
    return {
        "name": name,
        "network": network.full_name,
        "inputs": network.inputs,
        "readout": network.readout,
        "assumed": dict(reading.assumed),
    }


def _training_json(found: Difference) -> dict[str, Any] | None:
    if found.run is None:
        return None
    return {
        "cut_number": found.planes_needed and found.planes_needed.to_json(),
        "event_epochs": [event.epoch for event in found.run.events],
        "events_capped_at": found.run.events_capped_at,
        "solved_at": asdict(found.run.solved_at),
    }
