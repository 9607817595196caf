"""What commands, `print` and notebooks show of an inspection, and what of it fits one screen."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from cubecut.exact.answers import solutions
from cubecut.exact.geometry.coding import Coding
from cubecut.numeric.answers.moments import event_epochs, moments_of
from cubecut.numeric.answers.presentation import Presentation
from cubecut.numeric.answers.sentences import Extra
from cubecut.numeric.answers.series import Checkpoints
from cubecut.numeric.answers.sizes import integer_circuit
from cubecut.numeric.answers.tables import outputs_table
from cubecut.numeric.inspection.result import Inspection
from cubecut.runtime.errors import counted
from cubecut.runtime.latex import primes_for
from cubecut.runtime.screen import Aside, Block, Listing, Paragraph, Part, answer_of

_MOST_MOMENTS, _FEW_CHECKPOINTS = 12, 4


@answer_of.register(Inspection)
def inspected(found: Inspection, files: Collection[str] = ()) -> Iterator[Part]:
    """The answers come first. A sentence names its certificate, if that is among the `files`."""
    presentation = Presentation(found)
    yield from (*presentation.introduction, "", *_headline(presentation, files), "")
    for sentence in presentation.details:
        yield Aside("more details", [sentence]) if isinstance(sentence, Extra) else sentence
    yield from _obstacles(presentation)
    yield from _networks(found)
    if len(found.scores.outputs) > 1 and not found.request.own_run:
        yield Aside("the outputs", ["", outputs_table(found)])
    yield from _events(found)
    yield from _checkpoints(found)
    if found.attention_heads:
        heads = replace(presentation.heads, title="Heads of attention")
        yield Aside("the heads", ["", heads, presentation.heads_note])
    if note := presentation.units_note:
        yield Aside("the units", ["", replace(presentation.units, title="Units"), note])
    yield from _geometry(found)


@answer_of.register(Checkpoints)
def _of_the_last(series: Checkpoints) -> Iterator[Part]:
    yield from inspected(series.final)
    if not series.final.earlier:
        yield from ("", series.table())


def _headline(presentation: Presentation, files: Collection[str]) -> Iterator[str]:
    for each in presentation.headline:
        parts = [each.question, each.verdict]
        for sentence in each.sentences:
            parts.append(sentence.text)
            if files and (name := presentation.file_of(sentence.certificate)) and name in files:
                parts.append(f"[{name}]")
        yield " ".join(filter(None, parts))


def _obstacles(presentation: Presentation) -> Iterator[Block]:
    if obstacles := presentation.found.obstacles:
        yield from ("", presentation.obstacles_title)
        yield from (Paragraph(obstacle.text, "  - ", 4) for obstacle in obstacles)


def _networks(found: Inspection) -> Iterator[Part]:
    """One network in integers is essential: its own, or else the solver's. None stands twice."""
    own: list[list[Block]] = []
    circuit = integer_circuit(found)
    if circuit:
        own.append(["", Paragraph(circuit[0], hanging=0), Listing(circuit[1])])
    if found.in_integers:
        equations = found.in_integers.network.equations(found.target.input_names)
        coding = ", over -1/+1 inputs" if found.network.coding is Coding.BITS else ""
        if not circuit or equations != circuit[1]:
            own.append(["", f"The same codes in integers{coding}", Listing(equations)])
    yield from own[0] if own else ()
    yield from (Aside("the same codes in integers", blocks) for blocks in own[1:])
    if found.answer and (found.solved or found.answer.settled):
        title = f"The exact answer{found.bases['width'].scope}"
        exact_answer = ["", title, *solutions.bounds(found.answer)]
        is_essential = found.solved and not own and not found.obstacles
        yield from exact_answer if is_essential else [Aside("the exact answer", exact_answer)]


def _events(found: Inspection) -> Iterator[Part]:
    run = found.request.moving_run
    if run is None or not run.every_epoch:
        return
    counts = f"{counted(len(run.events), 'change')} of a {run.data.noun}'s code"
    counts += run.layout.of_first_layer
    if run.layout.has_steps:
        counts += f", {counted(len(run.output_flips), 'output flip')}"
    blocks: list[Block] = ["", f"Events: {counts}"]
    width, unlisted = len(str(run.epochs)) + 2, event_epochs(run)
    for moment in moments_of(found, _MOST_MOMENTS if run.data.is_boolean else 0, verdicts=False):
        blocks.append(Paragraph(moment.caption, f"{moment.epoch:>{width}}  ", width + 2))
        unlisted.discard(moment.epoch)
    if unlisted:
        others = counted(len(unlisted), "other epoch")
        blocks.append(f"  ... and events at {others}; the JSON has them")
    yield Aside("the events", blocks)


def _checkpoints(found: Inspection) -> Iterator[Part]:
    """Of a run, the events tell more. Of files, those around a change of verdict are the answer."""
    series = Checkpoints.of(found)
    if series is None:
        return
    every: list[Block] = ["", replace(series.table(), title="Checkpoints")]
    few = series.around_changes(_FEW_CHECKPOINTS)
    if found.request.own_run or not few.audits:
        yield Aside("the checkpoints", every)
    else:
        title = f"Checkpoints: {len(few.audits)} of {len(series.audits)}"
        yield Aside("all checkpoints", every, ["", replace(few.table(), title=title)])


def _geometry(found: Inspection) -> Iterator[Part]:
    target = found.target
    if found.lines and (target.n == 2 or not target.is_on_corners):
        yield Aside("the lines", ["", replace(found.lines.table(), title="Lines")])
    if found.probe:
        own, nearest = found.probe.probe.table(), found.probe.nearest().table()
        names, units = target.input_names, found.probe.probe.hidden.shape[1]
        hidden = [name + primes_for("h", names) for name in own.columns[target.n :][:units]]
        columns = [*names, *hidden, *own.columns[target.n + units :]]
        yield from ("", replace(own, columns=columns, title=_probe_title(found)))
        columns = [*names, *nearest.columns[target.n :]]
        yield replace(nearest, columns=columns, title="Its nearest neighbours in hidden space")


def _probe_title(found: Inspection) -> str:
    depth = len(found.network.hidden_layers)
    return f"The probe: values of layer {depth}, code of layer 1" if depth > 1 else "The probe"
