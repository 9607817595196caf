"""What study, train, replay and inspect print: the result's answer, and the files written."""

from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from cubecut.cli.output import DONE, IN_FULL, answer, written
from cubecut.numeric.answers.screens import inspected
from cubecut.numeric.inspection.result import Inspection
from cubecut.report.page import REPORT
from cubecut.runtime.screen import answer_of
from cubecut.study import Study


def tell(
    result: Inspection | Study, paths: Sequence[Path], as_json: bool, status: int = DONE
) -> NoReturn:
    names = {path.name for path in paths}
    cited = names if REPORT in names and IN_FULL.get() else ()
    found = result.inspection if isinstance(result, Study) else result
    page = [*(inspected(found, cited) if cited else answer_of(found)), *written(paths)]
    answer(as_json, lambda: result.to_json() | {"paths": paths}, page, status)
