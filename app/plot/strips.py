"""A run as a sequence of pictures: side by side, or animated."""

import io
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cubecut.exact import Network
from cubecut.exact.targets.target import Target
from cubecut.numeric.inspection.verdict import row_scores
from cubecut.numeric.runs.curves import evenly_spaced
from cubecut.numeric.runs.run import Run, require_run
from cubecut.plot import canvas, cubes, graphs, points
from cubecut.plot.scene import Scene, held_out_targets
from cubecut.runtime import progress
from cubecut.runtime.errors import BadInput, require_integer
from cubecut.runtime.files import PathLike
from cubecut.runtime.outputs import writing

_MOST_PANELS, _COLUMNS = 12, 4


def can_draw(run: Run) -> bool:
    data = run.data
    has_few_inputs = data.n <= graphs.MAX_PROJECTED_INPUTS if data.is_boolean else data.n == 2
    return has_few_inputs and run.layout.outputs == 1


def event_epochs(run: Run, most: int) -> list[int]:
    """The start, the end, and an even choice of the epochs at which a corner crosses a plane."""
    epochs = sorted(
        {int(run.snapshot_epochs[0]), *(event.epoch for event in run.events), run.epochs}
    )
    return [epochs[i] for i in evenly_spaced(len(epochs), most)]


def strip(run: Run, epochs: Sequence[int] | None = None, *, ax: Axes | None = None) -> Axes:
    """The cube, or the plane of the points, at a run's start, events and end; or at `epochs`."""
    require_run(run)
    epochs = event_epochs(run, _MOST_PANELS) if epochs is None else list(epochs)
    require_integer("the number of epochs to draw", len(epochs), 1)
    columns = -(-len(epochs) // -(-len(epochs) // _COLUMNS))
    draw, keys = _painter(run, epochs, 7.5)
    ax = canvas.axes(ax, 2.8 * max(columns, 2), 2.9 * -(-len(epochs) // columns) + 0.8)
    for index, panel in enumerate(canvas.panels(ax, len(epochs), columns)):
        draw(panel, index)
    canvas.legend(ax, keys, columns=max(columns + 1, 3))
    return ax


def animation(run: Run, path: PathLike, *, frames: int = 48, ax: Axes | None = None) -> Path:
    """Write a GIF of a run, which pauses at its events. `ax` is drawn over for each frame."""
    from PIL import Image

    if Path(path).suffix.lower() != ".gif":
        raise BadInput(f"{path}: an animation is saved as .gif")
    require_run(run)
    frames = require_integer("the number of frames", frames, 2, 2000)
    pauses = event_epochs(run, max(frames // 3, 2))
    between = run.snapshot_epochs[evenly_spaced(len(run.snapshot_epochs), frames - len(pauses))]
    epochs = sorted({*pauses, *between.tolist()})
    draw, keys = _painter(run, epochs, 9)
    ax = ax or Figure(figsize=(6.4, 4.4)).add_axes((0.02, 0.02, 0.64, 0.88))
    figure = ax.get_figure(root=True)
    assert isinstance(figure, Figure)
    pictures = []
    for index in range(len(epochs)):
        progress.report("drawing frames", index / len(epochs))
        ax.clear()
        draw(ax, index)
        canvas.legend(ax, keys)
        figure.savefig(buffer := io.BytesIO(), format="png", dpi=90, facecolor="white")
        pictures.append(Image.open(buffer).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE))
    durations = [800 if epoch in pauses else 110 for epoch in epochs]
    with writing(path) as stream:
        pictures[0].save(
            stream, "GIF", save_all=True, append_images=pictures[1:], duration=durations, loop=0
        )
    return Path(path)


def _painter(
    run: Run, epochs: list[int], size: float
) -> tuple[Callable[[Axes, int], None], list[Artist]]:
    """How to draw the picture for each of the epochs, and one legend for them all."""
    data = run.data
    points.require_one_output(run.final)
    if not can_draw(run):
        raise BadInput(
            f"{data.n} inputs are too many to draw; try plot.cut_table or plot.hidden_strip"
        )
    networks = list(map(run.network_at, epochs))
    scenes = [Scene.of(network, data.function) for network in networks if data.function is not None]
    scenes = [replace(scene, held_out=held_out_targets(run)) for scene in scenes]
    is_solid = bool(scenes) and data.n in (2, 3)
    view = cubes.view_for(scenes) if is_solid else None

    def draw(ax: Axes, index: int) -> None:
        if view is not None:
            cubes.draw(ax, scenes[index], view, size=size)
        elif scenes:
            graphs.draw(ax, scenes[index], size=size - 1)
        else:
            points.draw_lines(ax, networks[index], data, size=size / 3)
            ax.set(xticks=[], yticks=[])
        ax.set_title(f"epoch {epochs[index]}\n{_scores(networks[index], data)}", fontsize=size + 1)

    if not scenes:
        return draw, points.line_keys(run.final)
    return draw, cubes.keys(scenes) if is_solid else graphs.keys(scenes)


def _scores(network: Network, data: Target) -> str:
    counts = [f"{network.kind} {row_scores(network, data)[-1].correct}"]
    if network.has_threshold_reading:
        steps = network.threshold_reading()
        counts.append(f"threshold {row_scores(steps, data)[-1].correct}")
    return f"{', '.join(counts)} of {data.row_count}"
