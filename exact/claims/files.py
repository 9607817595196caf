"""Files of claims, and files named inside claims."""

import codecs
import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from cubecut.exact.claims.language import Claim, Names, json_in, parse_claim
from cubecut.exact.files.any_target import function_in, functions_in, is_file_name, target_in
from cubecut.exact.files.lines import Selection, at_line, numbered_lines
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
from cubecut.exact.targets.rows import as_corners
from cubecut.exact.targets.target import Target
from cubecut.runtime.errors import BadInput, argument
from cubecut.runtime.files import PathLike, read_json, read_text, reading
from cubecut.runtime.options import NO_OPTIONS, ModelOptions

_MOST_INPUTS_COMPARED = 16


@dataclass(frozen=True, kw_only=True)
class FileNames(Names):
    """Files are looked up in `folder`, and are read with the other options."""

    folder: Path
    selection: Selection = field(default_factory=Selection)
    bias: str | None = None
    labels: bool | None = None
    model_options: ModelOptions = NO_OPTIONS
    readout: str | None = None
    shortcuts: bool = False

    def is_file(self, text: str) -> bool:
        return is_file_name(text, self.folder)

    def architecture(self) -> dict[str, Any]:
        return {"activation": self.model_options.activation or "step", "shortcuts": self.shortcuts}

    def outputs(self, text: str) -> Target:
        if self.is_file(text):
            return functions_in([self.folder / text], self.selection)
        return functions_in([text], Selection())

    def function(self, text: str) -> BooleanFunction:
        if self.is_file(text):
            return function_in(self.folder / text, self.selection)
        return function_in(text, Selection())

    def planes(self, text: str, function: BooleanFunction) -> tuple[list[Plane], str]:
        first, *others = read_planes(
            self.folder / text.strip("'\""),
            function=function,
            inputs=self.model_options.inputs or Coding.SIGNS,
            bias=self.bias,
            labels=self.labels,
        )
        if others:
            raise BadInput(f"{text} holds {len(others) + 1} arrangements, and a claim is about one")
        return list(first.planes), first.reading

    def target(self, text: str, outputs: int) -> Target:
        if not self.is_file(text):
            return super().target(text, outputs)
        selection = replace(self.selection, takes_all=outputs > 1)
        target = as_corners(target_in(self.folder / text, selection))
        if not (target.is_on_corners or self.domain):
            raise BadInput(f"{target.name} holds points that are not corners of a cube")
        return target

    def network(self, text: str) -> Reading | Any:
        """Fields with W1 are steps in a claim's own text, and in an exact answer of ours."""
        path = self.folder / text.strip("'\"")
        document: Any = None
        if text.startswith("{"):
            document = json_in(text)
        else:
            with reading(run_file(path)) as file:
                if not binary_reader(file) and read_written(file).is_json:
                    document = read_json(file, parse_float=exact_number)
        fields = network_in(document)
        is_plain = self.model_options == NO_OPTIONS and not self.readout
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


def is_certificate(path: PathLike) -> bool:
    """No claim starts like JSON or like gzip."""
    with reading(path) as file, file.open("rb") as stream:
        return (
            stream.read(256).removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"{", b"\x1f\x8b"))
        )


def read_claims(path: PathLike) -> list[Claim]:
    """One claim a line. ``#`` starts a comment."""
    return claims_in(path, FileNames(folder=Path()))


def claims_in(path: PathLike, names: FileNames) -> list[Claim]:
    claims = []
    with reading(path) as file:
        for number, line in numbered_lines(read_text(file)):
            if line:
                with at_line(number):
                    claims.append(parse_claim(line, replace(names, folder=file.parent)))
        if not claims:
            raise BadInput("there are no claims in it")
    return claims
