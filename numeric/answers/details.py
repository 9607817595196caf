"""What an answer says around its questions: what it is about, and then the details."""

from collections.abc import Iterator

from cubecut.exact import NearestSolution
from cubecut.exact.geometry import cube
from cubecut.exact.targets.target import Target
from cubecut.numeric.answers.counterexample import Counterexample
from cubecut.numeric.answers.errors import about_where
from cubecut.numeric.answers.functions import about_spectra
from cubecut.numeric.answers.questions import is_spelled
from cubecut.numeric.answers.sentences import Extra
from cubecut.numeric.answers.series import Checkpoints
from cubecut.numeric.describing.basis import Basis
from cubecut.numeric.describing.tokens import MAIN_SHARE
from cubecut.numeric.inspection.request import Request
from cubecut.numeric.inspection.result import Inspection
from cubecut.proofs.checker.networks.activations import LIBRARY_ROUNDINGS
from cubecut.runtime.errors import argument, counted, listed

_MOST_NAMED, _MOST_PLATEAUS, _MOST_INPUTS_NAMED = 6, 4, 20
_MOST_FREQUENCIES = 32
_CURVED_ENDINGS = ("sigmoid", "tanh", "softmax", "log_softmax")


def introduction(request: Request) -> list[str]:
    """The target as it was understood, the network, and what had to be assumed."""
    echo, target = request.compared.echo, request.target
    if request.compared.held_out_of and target.is_on_corners and not target.held_out_of:
        rows = counted(target.row_count, target.noun)
        held_out = target.row_count - request.compared.row_count
        echo = target.in_coding(request.network.inputs).echo
        echo += f"\nHeld out of training: {held_out} of its {rows}."
    if request.identity and request.identity.basis.of == "guess":
        echo = f"No target was given, and this is only a guess at its function. {echo}"
    elif request.identity:
        echo = f"No target was given, and this one was found. {echo}"
    return [*echo.splitlines(), heading(request), *notes(request)]


def notes(request: Request) -> list[str]:
    run = request.own_run or request.moving_run
    return list(dict.fromkeys([*request.reading.remarks, *(run.notes if run else ())]))


def heading(request: Request) -> str:
    """The network, and how it was trained."""
    network, run = request.network, request.own_run
    parts = [network.description[0].upper() + network.description[1:]]
    if run and run.old_task:
        parts[0] += f", from {run.old_task.name}"
    if request.kept_heads:
        parts[0] += ", whose head is kept"
    if run and run.sampled_from:
        parts.append(counted(run.data.row_count, "sampled row"))
    if run and run.settings:
        parts += [str(run.settings), counted(run.epochs, "epoch")]
    elif (checkpoints := len(run.snapshots) if run else len(request.earlier) + 1) > 1:
        parts.append(counted(checkpoints, "checkpoint"))
    return "; ".join(parts)


def details(found: Inspection) -> list[str]:
    """A new sentence of the answer goes into one of these, or gets a place among them."""
    topics = (
        _about_heads,
        about_the_proof,
        about_where,
        about_spectra,
        _about_frequencies,
        _about_circuits_of_heads,
        _about_training,
        _about_checkpoints,
        _about_changes,
        _about_planes,
        _about_the_exact_answer,
        _about_hidden_space,
        _about_the_time_limit,
    )
    extras = (about_spectra, _about_circuits_of_heads, _about_changes, _about_planes)
    return [Extra(text) if topic in extras else text for topic in topics for text in topic(found)]


def _about_heads(found: Inspection) -> Iterator[str]:
    outputs = found.scores.outputs
    if not found.scores.total.is_perfect and 1 < len(outputs) <= _MOST_NAMED:
        scores = (f"{score.name} at {score.correct} of {score.of}" for score in outputs)
        noun = found.bases["outputs"].noun(found.target.noun)
        yield f"Head by head, it gets so many {noun}s right: {listed(scores)}."
    elif wrong := [score.name for score in outputs[len(outputs) == 1 :] if not score.is_perfect]:
        where = "somewhere" if found.bases["outputs"].is_certain else "at a sampled input"
        count = len(outputs)
        worst = max(outputs, key=lambda score: score.of - score.correct)
        yield (
            f"Of its {count} outputs, it gets {len(wrong)} wrong {where}, most often {worst.name}: "
            f"at {worst.of - worst.correct} of {worst.of}."
        )


def about_the_proof(found: Inspection) -> Iterator[str]:
    proof = found.proof
    if proof is not None and proof.counterexample:
        yield from _about_the_counterexample(found, proof.place(found.network))
    elif proof and proof.margin:
        yield Extra(
            "Its margin (how far every output stays on its right side) is at least "
            f"{proof.margin_text}."
        )
    if found.circuit is not None:
        yield from map(Extra, _about_the_support(found.target))
    if found.live_run and not found.live_run.differences:
        yield found.live_run.sentence(found.request.reading, found.target)
    has_curves = any(layer.operation.is_smooth for layer in found.network.layers)
    if proof and proof.holds_in and (has_curves or found.request.reading.ending in _CURVED_ENDINGS):
        yield (
            "For floats, the library's own sigmoid, or other curve, is assumed to be accurate to "
            f"{LIBRARY_ROUNDINGS} unit roundoffs."
        )


def _about_the_counterexample(found: Inspection, place: str) -> Iterator[str]:
    example = Counterexample.of(found)
    if found.request.identity:
        yield f"They differ at {place}."
    elif not is_spelled(found):
        yield f"It is wrong at {place}."
    if example and isinstance(example.answered, int):
        other = "the guess gives" if found.has_guessed_target else "the target is"
        yield f"At that input it answers {example.answered}, where {other} {example.wanted}."


def _about_frequencies(found: Inspection) -> Iterator[str]:
    waves = [unit for unit in found.units if unit.frequency]
    if not waves:
        return
    every = sorted({unit.frequency or 0 for unit in waves})
    kept = sorted({unit.frequency or 0 for unit in waves if unit.in_circuit})
    lead = "frequencies in use are" if every[1:] else "frequency in use is"
    sample = "" if found.unit_bases["frequency"].is_certain else ", on a sample"
    text = (
        f"The {lead} {_some(every)}, in turns over the values of {listed(found.cyclic_tokens)}: "
        f"{len(waves)} of its {counted(len(found.units), 'unit')} "
        f"{'have' if waves[1:] else 'has'} over {MAIN_SHARE:.0%} of the power at one{sample}"
    )
    yield f"{text}, and its circuit keeps {_some(kept)}." if kept and kept != every else f"{text}."


def _some(numbers: list[int]) -> str:
    if len(numbers) == numbers[-1] - numbers[0] + 1 > _MOST_NAMED:
        return f"all from {numbers[0]} to {numbers[-1]}"
    if len(numbers) <= _MOST_FREQUENCIES:
        return listed(numbers)
    return listed([*numbers[:_MOST_FREQUENCIES], f"{len(numbers) - _MOST_FREQUENCIES} more"])


def _about_circuits_of_heads(found: Inspection) -> Iterator[str]:
    heads = found.circuit.by_output if found.circuit else {}
    sizes = [f"{len(own)} for {found.target.names[output - 1]}" for output, own in heads.items()]
    if sizes:
        which = "each output" if len(heads) == found.network.outputs else "some outputs"
        parts = "units and heads" if found.network.attention_heads else "units"
        fewest = ", and no fewer" if all(own.is_smallest for own in heads.values()) else ""
        yield f"For {which} alone, this many {parts} suffice{fewest}: {listed(sizes)}."


def _about_the_support(target: Target) -> Iterator[str]:
    """Where rows are missing, other inputs may do as well."""
    if target.deciding_inputs is None:
        return
    names = [target.input_names[j] for j in target.deciding_inputs]
    inputs = listed(names) if names else "no input"
    if len(names) > _MOST_INPUTS_NAMED:
        inputs = f"{len(names)} of its {target.n} inputs"
    if target.is_complete and not target.stated:
        yield f"The target depends on {inputs}."
    elif len(names) < target.n:
        yield f"Where there is a target, it can be told from {inputs}."


def _about_training(found: Inspection) -> Iterator[str]:
    run = found.request.moving_run
    if run is None:
        return
    if run.stopped and not any(obstacle.kind == "diverged" for obstacle in found.obstacles):
        yield f"Training {run.stopped}."
    if run.plateaus:
        spans = (f"from epoch {p.start} to {p.end}" for p in run.plateaus[:_MOST_PLATEAUS])
        yield Extra(f"No {run.noun} crosses a plane{run.layout.of_first_layer} {listed(spans)}.")
    if run.old_task:
        names, epochs = run.layout.readings, vars(run.forgotten_at)
        fates = [
            f"never by the {name}"
            if epochs[key] is None
            else f"by the {name} at epoch {epochs[key]}"
            for key, name in names.items()
        ]
        fate = f"forgotten {listed(sorted(fates))}"
        if set(epochs.values()) == {None}:
            fate = f"never forgotten by the {' or the '.join(names.values())}"
        own = ", on its own head," if run.watch.kept_heads else ","
        yield f"The old task, {run.old_task.name}{own} is {fate}."
        old, first = run.watch.old, run.history.old_start.sigmoid
        if old and first != len(old):
            yield f"The {names['sigmoid']} began with only {first} of its {len(old)} rows right."
    if not run.every_epoch:
        yield (
            f"A run of this size is looked at only at {counted(len(run.snapshots), 'snapshot')}, "
            "so these epochs are theirs, and no events are recorded."
        )
    if run.events_capped_at is not None:
        yield (
            "There are too many events to keep: the lists are incomplete from epoch "
            f"{run.events_capped_at} on."
        )


def _about_checkpoints(found: Inspection) -> Iterator[str]:
    """Without a run, the first answer has told this."""
    series = Checkpoints.of(found)
    if series and found.request.moving_run and not found.request.identity:
        yield from series.summary


def _about_changes(found: Inspection) -> Iterator[str]:
    verbs = {
        "turned": "turned",
        "recruited": "recruited from idle",
        "dropped": "dropped",
    }
    parts = []
    for change, verb in verbs.items():
        units = [u.unit for u in found.units if u.change == change and u.layer == 1]
        if len(units) == 1:
            parts.append(f"unit {units[0]} was {verb}")
        elif units:
            who = f"units {listed(units)}" if len(units) <= _MOST_NAMED else f"{len(units)} units"
            parts.append(f"{who} were {verb}")
    if parts:
        where = ", in the first layer" if len(found.network.hidden_layers) > 1 else ""
        yield f"Since the start{where}, {'; '.join(parts)}."


def _about_planes(found: Inspection) -> Iterator[str]:
    scope = Basis.on(found.request.compared, "listed").scope
    if found.threshold and (cuts := found.cuts):  # other units need not cut any edge
        text = (
            f"The planes cut {cuts.edges_cut} of the {cuts.edges_required} required edges (those "
            f"whose ends differ in target){found.bases['cuts'].scope}."
        )
        if any(share.ties for share in cuts.per_plane):
            text += " Some pass through corners, and cut no edge that ends there."
        yield text
    if found.collisions and found.threshold:
        first, place = found.collisions[0], found.request.compared.text
        yield (
            f"{place(first.ones[0])} and {place(first.zeros[0])} share the code {first.code} "
            "(which units are on), but not their target."
        )
    if found.in_integers:
        yield f"An all-integer network with the same codes is certified{scope}."
    if nearest := found.nearest:
        which = f"class {nearest.number} of {nearest.classes}, {nearest.solution_class.name}"
        if found.solution_class:
            yield f"Among the minimal threshold networks{scope}, its needed units are in {which}."
        elif nearest.crossings:
            distance = counted(nearest.crossings, "corner crossing")
            yield (
                f"The nearest minimal threshold network{scope} is {distance} away, in {which}: "
                f"{_moves(nearest)}."
            )
        else:
            yield f"The planes include those of a minimal threshold network{scope}, in {which}."


def _moves(nearest: NearestSolution) -> str:
    moves = []
    for match in nearest.matches:
        if match.corners:
            corners = " ".join(map(cube.corner_text, match.corners[:_MOST_NAMED]))
            if len(match.corners) > _MOST_NAMED:
                corners += " .."
            plane = "a new plane" if match.unit is None else f"plane {match.unit + 1}"
            moves.append(f"{corners} across {plane}")
    return "; ".join(moves)


def _about_the_exact_answer(found: Inspection) -> Iterator[str]:
    solved = found.solved
    if solved and solved.cut_number:
        status = f"These bounds are proved, but {solved.stopped}"
        yield (
            f"The fewest planes that cut every required edge (the cut number) is "
            f"{solved.cut_number}, and the fewest hidden steps (the width) is {solved.width}"
            f"{found.bases['width'].scope}. {'Both are proved' if solved.settled else status}."
        )
        if found.width and found.width != solved.width and found.width.upper is not None:
            yield f"The networks above show that the width is at most {found.width.upper}."


def _about_hidden_space(found: Inspection) -> Iterator[str]:
    if found.separability is not None:
        yield f"In hidden space the classes are {found.separability}."


def _about_the_time_limit(found: Inspection) -> Iterator[str]:
    if found.undecided:
        yield (
            f"Left undecided when the time for exact analysis ran out: {listed(found.undecided)}. "
            f"A larger {argument('time_limit')} may settle it."
        )
