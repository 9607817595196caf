"""What the names in a claim stand for: targets, planes and networks, in its text or in files."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from cubecut.exact.claims.arguments import unquoted
from cubecut.exact.files.any_target import function_in, functions_in, is_file_name
from cubecut.exact.files.lines import Selection
from cubecut.exact.files.planes import read_planes
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.numbers import exact_number
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.models.files.kinds import binary_reader, read_written
from cubecut.exact.models.files.networks import network_file, network_in, run_file
from cubecut.exact.models.importing import import_model
from cubecut.exact.models.reading import Reading
from cubecut.exact.networks.network import Network
from cubecut.exact.notation.planes import planes_from_json, planes_of, read_equation
from cubecut.exact.targets.target import Target
from cubecut.runtime.errors import BadInput, argument
from cubecut.runtime.files import parse_json, read_json, reading
from cubecut.runtime.options import NO_OPTIONS, ModelOptions

_MOST_INPUTS_COMPARED = 16


@dataclass(frozen=True, kw_only=True)
class Lookup:
    """Files are looked up in `folder`, and are read with the other options."""

    folder: Path = Path()
    selection: Selection = field(default_factory=Selection)
    bias: str | None = None
    labels: bool | None = None
    model_options: ModelOptions = NO_OPTIONS
    readout: str | None = None
    shortcuts: bool = False

    def source(self, text: str) -> Path | str:
        """The file that the text names, or else the text."""
        return self.folder / text if is_file_name(text, self.folder) else text

    def selection_for(self, sources: Sequence[Path | str]) -> Selection:
        """The options for tables hold for all claims, and so also for those that name no file."""
        has_file = any(isinstance(source, Path) for source in sources)
        return self.selection if has_file else Selection()

    def outputs(self, text: str) -> Target:
        """All that it has."""
        sources = [self.source(text)]
        return functions_in(sources, self.selection_for(sources))

    def function(self, text: str) -> BooleanFunction:
        source = self.source(text)
        return function_in(source, self.selection_for([source]))

    def planes(self, text: str, function: BooleanFunction) -> tuple[list[Plane], str]:
        """The planes, and in words how their file was read."""
        if "{" in text[:3]:
            return planes_from_json(parse_json(text, parse_float=exact_number)), ""
        if text.startswith("[") and text.endswith("]"):
            equations = [read_equation(part) for part in re.split("[,;]", text[1:-1])]
            return planes_of(equations, function.input_names)[0], ""
        first, *others = read_planes(
            self.folder / unquoted(text),
            function=function,
            inputs=self.model_options.inputs or Coding.SIGNS,
            bias=self.bias,
            labels=self.labels,
        )
        if others:
            raise BadInput(f"{text} holds {len(others) + 1} arrangements, and a claim is about one")
        return list(first.planes), first.reading

    def network(self, text: str) -> Reading | Any:
        """Or the fields of steps: those with W1 in a claim's text, or in an exact answer."""
        path = self.folder / unquoted(text)
        document: Any = None
        if text.startswith("{"):
            document = parse_json(text, parse_float=exact_number)
        else:
            with reading(run_file(path)) as file:
                if not binary_reader(file) and read_written(file).is_json:
                    document = read_json(file, parse_float=exact_number)
        fields = network_in(document)
        options = self.model_options
        if text.startswith("{"):
            options = replace(options, domain=None)  # a domain does not change the units
        is_plain = options == NO_OPTIONS and not self.readout
        if is_plain and _may_have_steps(fields) and "final" not in document:
            if fields is document and not text.startswith("{"):
                with reading(path):
                    _require_one_reading(network_file(path, NO_OPTIONS).network)
            return fields
        if text.startswith("{"):
            imported = import_model(json.loads(text), self.model_options)
        else:
            imported = network_file(path, self.model_options)
        return imported.with_readout(self.readout)


def _may_have_steps(fields: object) -> bool:
    return isinstance(fields, dict) and "W1" in fields and not {"activation", "readout"} & {*fields}


def _require_one_reading(sigmoids: Network) -> None:
    """A bare file with W1 holds trained sigmoids as often as exact steps."""
    steps = sigmoids.has_threshold_reading and sigmoids.threshold_reading()
    if steps and sigmoids.n <= _MOST_INPUTS_COMPARED:
        X = sigmoids.coding.rows(cube.corners(sigmoids.n)).astype(float)
        if np.array_equal(sigmoids(X) > 0, steps.answers(X)):
            return
    raise BadInput(
        "it does not say whether its units are steps or sigmoids, which may answer differently; "
        f"give {argument('activation', 'step')} or {argument('activation', 'sigmoid')}"
    )
