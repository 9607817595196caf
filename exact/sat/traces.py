"""From the solver's LRAT file to the steps of a certificate, without holding the file in memory."""

import base64
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.evidence.certify import Json
from cubecut.runtime.deadline import Deadline

Numbers = NDArray[np.int32]
"""A step's clause, 0, its hints, and 0."""
_MOST_NUMBERS_LISTED, _NUMBERS_IN_BLOCK = 200_000, 1 << 20


@dataclass(frozen=True)
class Trace:
    """The solver was `given` that many clauses, of which the first few are the `assumed` ones."""

    file: IO[bytes]
    given: int
    assumed: int

    def evidence(self, deadline: Deadline) -> Json:
        """A short proof stays readable, and a long one is packed."""
        steps, listed, size = self.steps(deadline), [], 0
        for step in steps:
            listed.append(step)
            if (size := size + len(step)) > _MOST_NUMBERS_LISTED:
                return {"cases": [{"assume": [], "packed": packed(listed) + packed(steps)}]}
        return {"steps": [_parts(step.tolist()) for step in listed]}

    def steps(self, deadline: Deadline) -> Iterator[Numbers]:
        """Those that the empty clause needs, numbered as in certificates."""
        labels, offsets = self._lines(deadline)
        # CaDiCaL derives clauses while it is still being given others, from one counter.
        is_needed, is_given = np.zeros((2, len(labels) + self.given + 1), bool)
        is_needed[labels[-1]], is_given[1:], is_given[labels] = True, True, False
        for label, offset in zip(reversed(labels), reversed(offsets), strict=True):
            if is_needed[label]:
                deadline.poll()
                is_needed[self._step(offset)[1]] = True
        used = np.flatnonzero(is_needed[labels])
        order = [*np.roll(np.flatnonzero(is_given), -self.assumed), *np.array(labels)[used]]
        number = np.zeros(len(is_given), np.int32)
        number[order] = np.arange(1, len(order) + 1)
        for line in deadline.polling(used.tolist()):
            step, hints = self._step(offsets[line])
            hints[:] = number[hints]
            yield step

    def _lines(self, deadline: Deadline) -> tuple[list[int], list[int]]:
        """The label of each derived clause up to the empty one, and where its line starts."""
        labels, offsets, offset = [], [], self.file.seek(0)
        for line in deadline.polling(self.file):
            label, first, _ = line.split(b" ", 2)
            if first != b"d":
                labels.append(int(label))
                offsets.append(offset)
                if first == b"0":
                    break
            offset += len(line)
        return labels, offsets

    def _step(self, offset: int) -> tuple[Numbers, Numbers]:
        """A step, and a view of its hints."""
        self.file.seek(offset)
        line = self.file.readline()
        step = np.fromstring(line, np.int32, sep=" ")[1:]
        return step, step[line.count(b" ", 0, line.index(b" 0 ")) + 1 : -1]


def packed(steps: Iterable[Numbers]) -> list[str]:
    blocks, waiting, size = [], [], 0
    for step in steps:
        waiting.append(step)
        if (size := size + len(step)) > _NUMBERS_IN_BLOCK:
            blocks.append(_block(waiting))
            waiting, size = [], 0
    return [*blocks, _block(waiting)] if waiting else blocks


def _block(steps: list[Numbers]) -> str:
    return base64.b64encode(zlib.compress(np.concatenate(steps).astype("<i4").data, 4)).decode()


def _parts(step: list[int]) -> list[list[int]]:
    middle = step.index(0)
    return [step[:middle], step[middle + 1 : -1]]
