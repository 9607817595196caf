"""Fills the page's templates, which are in `assets` with its style and scripts."""

import base64
import json
from importlib.resources import files
from typing import Any

import jinja2

from cubecut import __version__
from cubecut.exact.evidence.certify import file_content
from cubecut.numeric.answers.counterexample import Counterexample
from cubecut.numeric.answers.presentation import CERTIFICATES, Presentation
from cubecut.numeric.answers.sizes import integer_circuit
from cubecut.numeric.answers.tables import meanings, outputs_table
from cubecut.numeric.inspection.request import Request
from cubecut.numeric.inspection.result import Inspection
from cubecut.numeric.runs.run import Run
from cubecut.plot import palette
from cubecut.plot.canvas import short_target
from cubecut.report.figures import Figures, first_output
from cubecut.report.frames import view_data
from cubecut.report.spaces import spaces_without_run
from cubecut.runtime.errors import counted
from cubecut.runtime.table import cell_text

REPORT = "report.html"
_MOST_DOWNLOAD_BYTES, _LONGEST_TITLE = 4 << 20, 80
_PALETTE = {
    "ink": palette.INK,
    "faint": palette.FAINT,
    "shade": palette.SHADE,
    "alarm": palette.ALARM,
    "targets": palette.TARGET_FILL,
    "units": palette.UNIT_COLOURS,
    "dashes": palette.UNIT_DASHES,
}


def page_bytes(presentation: Presentation, figures: Figures) -> bytes:
    found, request = presentation.found, presentation.found.request
    run, integers = request.run, found.in_integers
    view = view_data(found) if run else None
    return rendered(
        "page.html",
        presentation=presentation,
        found=found,
        run=run,
        is_moving=request.moving_run is not None,
        title=_title(request),
        view=view,
        spaces=view["spaces"] if view else spaces_without_run(found),
        palette=_PALETTE,
        menu=_menu(found, figures),
        integer_circuit=integer_circuit(found),
        figures=figures,
        outputs=outputs_table(found),
        integers=integers and integers.network.equations(found.target.input_names),
        counterexample=Counterexample.of(found),
        about=CERTIFICATES,
        downloads=_downloads(presentation),
        command=request.command or (run and _equivalent_command(run)),
        modules=_modules(run),
    )


def rendered(template: str, **values: object) -> bytes:
    """Every text is escaped."""
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"cell": cell_text, "link": _link, "meanings": meanings}
    shared = {"style": _asset("style.css"), "version": __version__}
    return (
        environment.get_template(template).render(values | shared).encode(errors="backslashreplace")
    )


def _asset(name: str) -> str:
    return (files("cubecut.report") / "assets" / name).read_text("utf-8")


def _modules(run: Run | None) -> dict[str, str]:
    """An import map, by which the scripts find each other inside one file."""
    scripts = (files("cubecut.report") / "assets" / "scripts").iterdir()
    sources = {each.name: each.read_bytes() for each in scripts if each.name.endswith(".js")}
    if run:
        activation = f"export const activate = (z) => {run.layout.operation.javascript};"
        sources["activation.js"] = activation.encode()
    return {name: _link(source, "text/javascript") for name, source in sources.items()}


def _link(content: bytes, kind: str = "application/octet-stream") -> str:
    return f"data:{kind};base64," + base64.b64encode(content).decode()


def _title(request: Request) -> str:
    run = request.own_run
    target = run.target if run else request.target
    first, *others = target.names
    has_one_name = target.has_classes or target.title or len(others) < 2
    name = target.name if has_one_name else f"{first} and {len(others)} more"
    name = short_target(name, _LONGEST_TITLE, f"A function of {counted(target.n, 'input')}")
    if request.file_name:
        return f"{request.file_name}: {name}"
    return f"{name}, from {run.old_task.name}" if run and run.old_task else name


def _downloads(presentation: Presentation) -> dict[str, bytes | None]:
    """The certificates come first."""
    contents = {
        name: file_content(each.certificate) for name, each in presentation.evidence.items()
    }
    run = presentation.found.request.run
    networks = {"weights.json": run.final if run else presentation.found.network}
    if run and run.settings:
        networks["start.json"] = run.start
    for name, network in networks.items():
        contents[name] = json.dumps(network.to_json()).encode()
    return within_room(contents)


def within_room(contents: dict[str, bytes]) -> dict[str, bytes | None]:
    """None stands for a file that would make the page too heavy."""
    room, downloads = _MOST_DOWNLOAD_BYTES, dict[str, bytes | None]()
    for name, content in contents.items():
        downloads[name] = content if len(content) <= room else None
        room -= len(downloads[name] or b"")
    return downloads


def _menu(found: Inspection, figures: Figures) -> dict[str, Any]:
    """The outputs that the reader can choose, by their numbers from 0."""
    names = found.target.names
    numbers = range(len(names)) if found.request.run else figures.proof_of or [0]
    return {"heads": {k: names[k] for k in numbers}, "firstHead": first_output(found)}


def _equivalent_command(run: Run) -> str | None:
    """For a run made in Python, if its start and its settings say all."""
    settings, function = run.settings, run.data.function
    if settings is None or run.layout.outputs > 1 or run.layout.shortcuts or run.sampled_from:
        return None
    can_be_typed = function and not run.data.rows and function.n <= 8
    words = [
        f"cubecut train {function.table_text if function and can_be_typed else 'DATA.csv'}",
        f"--init start.json --loss {settings.loss} --optimizer {settings.optimizer}",
        f"--lr {settings.lr!r}",
    ]
    if settings.weight_decay:
        words.append(f"--weight-decay {settings.weight_decay!r}")
    if settings.batch:
        words.append(f"--batch {settings.batch} --seed {settings.batch_seed}")
    return " ".join([*words, f"--epochs {run.epochs} --backend {settings.backend}"])
