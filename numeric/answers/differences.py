"""A difference of two networks in words, and as JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from cubecut.exact.geometry.cuts import Cuts
from cubecut.exact.models.reading import Reading
from cubecut.numeric.answers.errors import about_an_estimate, how_many, in_a_cell, in_all
from cubecut.numeric.answers.same_solutions import circuits_in_words, same_solution_answer
from cubecut.numeric.answers.sentences import Answer, Sentence
from cubecut.numeric.describing.changes import CHANGES, KEPT_FROM, STEP_KEPT_FROM
from cubecut.numeric.differences.matching import UnitPair
from cubecut.numeric.differences.result import Difference, Effect, json_of
from cubecut.numeric.differences.retraining import Retraining
from cubecut.runtime.errors import argument, counted, listed
from cubecut.runtime.screen import Aside, Block, Listing, Part, answer_of
from cubecut.runtime.table import Table

_MOST_NAMED, _MOST_POINTS, _MOST_EPOCHS = 6, 3, 6
_TURNED = {None: "by", "together": "together, by", "opposite": "in opposite directions, by"}
MEANINGS = (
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
    if outputs := outputs_table(found):
        yield Aside("the outputs", ["", outputs])
    circuits: list[Block] = []
    for caption, equations in circuits_in_words(found.same_solution).items():
        circuits += ["", f"{caption}:", Listing(equations)]
    if circuits:
        yield Aside("the integer circuits", circuits)
    if found.units:
        yield Aside("the units", ["", replace(found.table(), title="Units"), MEANINGS])
    if found.proof is not None and found.proof.statement:
        yield Aside("what the checker verified", ["", f"Checked: {found.proof.statement}"])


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
    first, second = found.a.network.coding, found.b.network.coding
    if first != second and found.scope.is_on_corners:
        of_b.append(f"It takes {second.words} inputs, where A takes {first.words}.")
    return [
        *(f"A and B: {remark}" if remark in of_b else f"A: {remark}" for remark in of_a),
        *(f"B: {remark}" for remark in of_b if remark not in of_a),
    ]


def headline(found: Difference) -> list[Answer]:
    answers = [_agreement(found), _effect(found), _units(found)]
    if found.same_solution is not None:
        answers.append(same_solution_answer(found.same_solution))
    if found.training:
        answers.append(_training(found.training))
    return [answer for answer in answers if answer]


def _answer(question: str, verdict: str, sentences: Sequence[str]) -> Answer:
    return Answer(question, verdict, tuple(map(Sentence, sentences)))


def _agreement(found: Difference) -> Answer:
    differ, scope = found.differ, found.scope
    verdict = {True: "Yes.", False: "No.", None: "Undecided."}[found.agree]
    noun, how = "points", "as computed in doubles"
    if scope.is_on_corners:
        noun = "inputs" if differ.of == 1 << scope.n else "inputs of the domain"
        how = "proved in exact arithmetic"
    sentences = []
    if found.agree:
        sentences.append(f"They agree on all {in_all(differ)} {noun}, {how}.")
    elif differ.lower or differ.upper < differ.of:
        sentences.append(f"They differ at {how_many(differ, noun)}, {how}.")
    if found.through:
        sentences.append(
            f"That follows from the checked errors of each on {found.through.name}, and is not in "
            "the certificate of the two."
        )
    if not differ.is_exact:
        sentences.append(_why_open(found))
    if differ.estimate and not differ.is_exact:
        sentences.append(about_an_estimate(differ.estimate, "their differences"))
    if not scope.is_on_corners:
        sentences.append("That says nothing of other points.")
    return _answer("Do they give the same answers?", verdict, sentences + _where(found))


def _why_open(found: Difference) -> str:
    for network in (found.a.network, found.b.network):
        if not network.is_provable:
            return f"There are no proofs for {network.kind} units."
    if found.agree is None and found.proof is not None and found.proof.reason:
        return f"No proof was found, as {found.proof.reason}."
    return f"A longer {argument('time_limit')} may settle the count."


def _where(found: Difference) -> list[str]:
    if found.points:
        points = list(map(found.scope.text, found.points[:_MOST_POINTS]))
        are_all = len(points) == len(found.points)
        return [f"They differ at {listed(points)}{'' if are_all else ', among others'}."]
    sentences = []
    if found.where and (found.where.seen > 1 or found.where.basis == "sampled"):
        sentences += found.where.sentences("difference")
    if found.proof is not None and found.proof.counterexample:
        opening = "That input is" if found.differ.upper == 1 else "One such input is"
        sentences.append(f"{opening} {found.proof.place(found.a.network)}.")
    return sentences


def outputs_table(found: Difference) -> Table | None:
    counts = found.differ.by_output
    if len(counts) < 2 or found.agree:
        return None
    return Table(["output", "differ"], list(enumerate(map(in_a_cell, counts), 1)))


def _by_role(found: Difference) -> Iterator[tuple[str, Effect]]:
    roles = ["old target", "new target"] if len(found.targets) > 1 else ["target"]
    return zip(roles, found.targets, strict=False)


def _effect(found: Difference) -> Answer | None:
    if not found.targets:
        return None
    role, effect = list(_by_role(found))[-1]
    noun = "inputs" if found.scope.is_on_corners else "points"
    fixed, broken = (
        f"{each.lower:,}" if each.is_exact else in_a_cell(each)
        for each in (effect.fixed, effect.broken)
    )
    sentences = [
        f"On the {role}, B fixes {fixed} of the {noun} that A gets wrong, "
        f"and breaks {broken} of those that A gets right."
    ]
    counts = (count for each in found.targets for count in each.counts.values())
    if found.differ.is_exact and not all(count.is_exact for count in counts):
        sentences.append(_why_open(found))
    return _answer("What was fixed, and what broken?", "", sentences)


def targets_table(found: Difference) -> Table:
    rows = [
        (role, effect.fixed.of, *map(in_a_cell, effect.counts.values()))
        for role, effect in _by_role(found)
    ]
    return Table(["on the", "of", "A is wrong", "B is wrong", "fixed", "broken"], rows)


def _units(found: Difference) -> Answer:
    question = "What became of the units?"
    if not found.units_basis:
        return _answer(question, "", [f"They were not matched, as {found.absent['units']}."])
    is_deep = any(max(pair.layer, pair.b_layer) > 1 for pair in found.units)
    sentences, turning = [], found.training.turning if found.training else None
    for change in CHANGES:
        own = [pair for pair in found.units if pair.change == change]
        for is_idle in (False, True):
            if pairs := [pair for pair in own if pair.is_idle == is_idle]:
                sentences.append(_about(pairs, turning, is_deep=is_deep))
    if any(pair.a and pair.b and pair.a != pair.b for pair in found.units):
        sentences.append("Partners have other numbers in B.")
    if not found.units_basis.is_certain:
        sentences.append("That is judged on a sample of the inputs.")
    return _answer(question, "", sentences)


def _about(pairs: Sequence[UnitPair], turning: str | None, *, is_deep: bool) -> str:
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
    return f"{who} turned {_TURNED[turning]} {span} degrees."


def _training(training: Retraining) -> Answer | None:
    run, cuts, sentences = training.run, training.cuts, []
    if training.planes_needed:
        sentences.append(f"Planes that {run.target.name} needs: {training.planes_needed}.")
    if cuts and cuts.edges_cut:
        sentences.append(_about_cuts(cuts, "B's first layer" if run.layout.is_deep else "B"))
    epochs = sorted({event.epoch for event in run.events})
    if epochs and run.events_capped_at is None:
        when = f"from epoch {epochs[0]} to {epochs[-1]}"
        if len(epochs) <= _MOST_EPOCHS:
            when = f"at epoch{'s' if len(epochs) > 1 else ''} {listed(epochs)}"
        times = counted(len(run.events), "time")
        sentences.append(f"A {run.noun}'s code{run.layout.of_first_layer} changed {times}, {when}.")
    for who, epoch in (
        ("The network", run.solved_at.sigmoid),
        ("Its threshold reading", run.solved_at.threshold),
    ):
        if epoch is not None:
            sentences.append(f"{who} is right on its training rows from epoch {epoch}.")
    return _answer("How did training get there?", "", sentences) if sentences else None


def _about_cuts(cuts: Cuts, where: str) -> str:
    """On the 3-cube, a plane that cuts 6 edges meets it in a hexagon."""
    shares = []
    for unit, share in enumerate(cuts.per_plane, 1):
        if share.required:
            shape = " (a hexagon)" if (cuts.function.n, share.edges) == (3, 6) else ""
            shares.append(f"{share.required} by unit {unit}{shape}")
    return (
        f"In {where}, {cuts.edges_cut} of its {cuts.edges_required} required edges are cut: "
        f"{listed(shares)}."
    )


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
        "differ_estimate": differ.estimate and differ.estimate.to_json(),
        "differ_where": found.where and found.where.to_json(),
        "proof": None if found.proof is None else found.proof.to_json(),
        "through": found.through and found.through.name,
        "points": None if found.scope.is_on_corners else list(map(list, found.points)),
        "fixed": found.fixed,
        "broken": found.broken,
        "targets": [effect.to_json() for effect in found.targets],
        "units": list(map(asdict, found.units)),
        "units_basis": found.units_basis and found.units_basis.to_json(),
        "same_solution": None if found.same_solution is None else found.same_solution.to_json(),
        "training": found.training and _training_json(found.training),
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


def _training_json(training: Retraining) -> dict[str, Any]:
    run = training.run
    return {
        "cut_number": training.planes_needed and training.planes_needed.to_json(),
        "turning": training.turning,
        "cuts": training.cuts and training.cuts.to_json(),
        "event_epochs": [event.epoch for event in run.events],
        "events_capped_at": run.events_capped_at,
        "solved_at": asdict(run.solved_at),
    }
