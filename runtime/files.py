"""Reading files, with failures turned into one-line errors. A command's inputs are remembered."""

import gzip
import json
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

from cubecut.runtime.errors import BadInput

PathLike = str | os.PathLike[str]
MAX_BYTES, _BLOCK = 1 << 30, 1 << 22
_MAX_COMPRESSION, _ALLOWANCE = 100, 32 << 20

_inputs: ContextVar[set[tuple[int, int]] | None] = ContextVar("inputs", default=None)


@contextmanager
def protecting_inputs() -> Iterator[None]:
    """Within this block, no file that was opened by `reading` can be replaced, under any name."""
    token = _inputs.set(set())
    try:
        yield
    finally:
        _inputs.reset(token)


def protect(path: PathLike) -> None:
    """An input that is yet to be read."""
    if (inputs := _inputs.get()) is not None and (identity := _identity(path)):
        inputs.add(identity)


def is_input(path: PathLike) -> bool:
    return _identity(path) in (_inputs.get() or ())


def allow_replacing(path: PathLike) -> None:
    """For an input that its replacement continues, as a resumed run does."""
    if (inputs := _inputs.get()) and (identity := _identity(path)):
        inputs.discard(identity)


def _identity(path: PathLike) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        status = os.stat(path)
        return status.st_dev, status.st_ino
    return None


def require_file_name(path: PathLike) -> None:
    try:
        is_name = b"\0" not in os.fsencode(path)
    except UnicodeEncodeError:
        is_name = False
    if not is_name:
        raise BadInput(f"{os.fspath(path)!r} cannot be the name of a file")


def as_text(name: str) -> str:
    """A file's name can hold bytes that are no text. Pages and tables get their escapes."""
    return name.encode(errors="backslashreplace").decode()


@contextmanager
def reading(path: PathLike) -> Iterator[Path]:
    """Put the file's name in front of whatever goes wrong while it is read."""
    require_file_name(path)
    protect(path)
    try:
        yield Path(path)
    except OSError as error:
        raise BadInput(f"{path}: cannot be read: {error.strerror or error}") from error
    except (EOFError, zlib.error) as error:
        raise BadInput(f"{path}: damaged or cut-off gzip data: {error}") from error
    except UnicodeDecodeError as error:
        raise BadInput(f"{path}: byte {error.start} is not UTF-8; save it as UTF-8") from error
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from error


def suffix_of(path: Path) -> str:
    """In lower case, and that before a last ``.gz``."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_text(path: Path) -> str:
    """Unpacked, if the name ends in ``.gz``."""
    return "".join(_blocks(path, "rt", "utf-8-sig"))


def read_bytes(path: Path) -> bytes:
    """Unpacked, if the name ends in ``.gz``."""
    return b"".join(_blocks(path, "rb", None))


def _blocks(path: Path, mode: str, encoding: str | None) -> list[Any]:
    is_packed, most = path.suffix.lower() == ".gz", MAX_BYTES
    if is_packed:
        most = min(max(_MAX_COMPRESSION * path.stat().st_size, _ALLOWANCE), MAX_BYTES)
    with (gzip.open if is_packed else open)(path, mode, encoding=encoding) as stream:
        blocks = takewhile(len, iter(partial(stream.read, _BLOCK), None))
        parts = list(islice(blocks, most // _BLOCK + 1))
    if len(parts) > most // _BLOCK:
        packed = " for its packed size" if is_packed else ""
        raise BadInput(f"it is past the limit of {most >> 20} MiB{packed}")
    return parts


def read_json(path: Path, *, parse_float: Callable[[str], object] = float) -> Any:
    return parse_json(read_text(path), parse_float=parse_float)


def parse_json(text: str, *, parse_float: Callable[[str], object] = float) -> Any:
    try:
        return json.loads(text, parse_float=parse_float)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"not valid JSON: {error}") from error
