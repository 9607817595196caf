"""A target as one model needs it: with its inputs, its classes and its outputs."""

import os
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from cubecut.exact.domains import Cube
from cubecut.exact.files import answers
from cubecut.exact.files.any_target import (
    is_file_name,
    parts_of,
    read_if_file,
    refuse_table_options,
    target_in,
)
from cubecut.exact.files.lines import Selection
from cubecut.exact.models.bit_orders import restated
from cubecut.exact.models.reading import Reading
from cubecut.exact.notation.domains import domain_of, target_within
from cubecut.exact.notation.samples import as_target
from cubecut.exact.targets.alignment import joined, named_like
from cubecut.exact.targets.labels import in_class_order
from cubecut.exact.targets.oracles import Answers
from cubecut.exact.targets.rows import as_corners
from cubecut.exact.targets.target import Target
from cubecut.runtime.errors import BadInput
from cubecut.runtime.options import NO_OPTIONS, ModelOptions


@dataclass(frozen=True)
class Matching:
    """How the model of this `reading` is held against targets. `head` picks an output, from 1."""

    reading: Reading
    selection: Selection
    domain: str | None = None
    readout: str | None = None
    head: int | None = None
    model_options: ModelOptions = NO_OPTIONS
    """They are also for a model that is the target."""

    def with_head_for(self, source: Any) -> "Matching":
        """Where the network has as many outputs as the file, `output` picks one of both."""
        network, selection = self.reading.network, self.selection
        is_class = (self.readout or network.readout) == "class"
        if self.head or selection.output is None or network.outputs == 1 or is_class:
            return self
        first, *others = parts_of(source)
        chosen = target_in(first, selection).name
        try:
            names = target_in(first, replace(selection, output=None, takes_all=True)).names
        except BadInput:  # the other columns need not be targets at all
            return self
        if others or len(names) != network.outputs or chosen not in names:
            return self
        return replace(self, head=names.index(chosen) + 1)

    def target(self, source: Any) -> Target:
        target = self._unpicked(source)
        outputs = self.reading.network.outputs
        has_all_heads = len(target.names) == outputs > 1 and not target.has_classes
        if has_all_heads and self.head and 1 <= self.head <= outputs:
            return target.only(slice(self.head - 1, self.head))
        return target

    def _unpicked(self, source: Any) -> Target:
        first, *others = parts_of(source)
        if not others and answers.is_network(first) and self.selection.output is None:
            refuse_table_options(self.selection, "a network")
            read = partial(answers.reading_of, first, expected_inputs=self.reading.network.n)
            shared = replace(self.model_options, domain=self.domain)
            other = answers.as_told(read, self.selection.read_as, shared)
            return self.answers_of(other, answers.name_of(first))
        return self._stated(source)

    def answers_of(self, other: Reading, name: str | None) -> Target:
        """Another model, as the target of this one."""
        network = self.reading.network
        other = answers.compared_with(self.reading, other)
        domain = Cube(network.n) if self.domain is None else domain_of(self.domain, network.n)
        readout = self.readout if self.selection.read_as is None else None
        return answers.answers_of(other, name, domain, readout, network)

    def _stated(self, source: Any) -> Target:
        reading, network, n = self.reading, self.reading.network, self.selection.n
        outputs = network.outputs if self.head is None else 1
        selection = replace(self.selection, takes_all=outputs > 1, expected_inputs=network.n)
        parts = _read_files(parts_of(source), selection)

        def on_the_cube(given: list[Any]) -> Target:
            labels = (reading.classes, outputs) if len(given) == 1 else ((), 1)
            target = joined([as_target(part, n, *labels) for part in given])
            if target.is_boolean and target.n == 1 and not target.support:  # a constant has no size
                target = target.with_inputs(n or network.n)
            return named_like(target, reading.input_names)

        if self.domain is None:
            target = as_corners(on_the_cube(parts))
        else:
            sizes, readout = (network.n, outputs), self.readout or network.readout
            target = target_within(
                parts, self.domain, *sizes, on_the_cube, readout, reading.classes
            )
        return in_class_order(target, reading.classes)

    def settled(self, reading: Reading, target: Target, source: Any = None) -> Reading:
        """With its coding and readout. From the target's `source`, others can be tried too."""

        def on_domain(domain: str, readout: str | None) -> Target:
            return replace(self, domain=domain, readout=readout).target(source)

        is_open = not reading.network.inputs and self.selection.read_as is None
        if is_open and isinstance(target.oracle, Answers):
            reading = reading.assuming("inputs", target.oracle.network.coding.value)
        others = None if source is None else restated(self.domain, on_domain)
        return reading.against(target, readout=self.readout, head=self.head, restated=others)


def _read_files(parts: list[Any], selection: Selection) -> list[Any]:
    """The selection is for the files among them. If there is none, it is refused."""
    files = [
        answers.is_network(part) or (isinstance(part, str | os.PathLike) and is_file_name(part))
        for part in parts
    ]
    return [
        read_if_file(part, selection) if is_file or not any(files) else part
        for part, is_file in zip(parts, files, strict=True)
    ]
