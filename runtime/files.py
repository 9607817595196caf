"""Reading and atomic writing, with failures turned into one-line errors."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from cubecut.runtime.errors import BadInput

PathLike = str | os.PathLike[str]


@contextmanager
def reading(path: PathLike) -> Iterator[Path]:
    """Put the file's name in front of whatever goes wrong while it is read."""
    try:
        yield Path(path)
    except OSError as error:
        raise BadInput(f"{path}: cannot be read: {error.strerror or error}") from error
    except UnicodeDecodeError as error:
        raise BadInput(f"{path}: byte {error.start} is not UTF-8; save it as UTF-8") from error
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from error


def read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig")


def read_json(path: Path, **options: Any) -> Any:
    text = read_text(path)
    try:
        return json.loads(text, **options)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"not valid JSON: {error}") from error


@contextmanager
def writing(path: PathLike) -> Iterator[IO[bytes]]:
    """A stream whose content replaces `path` only once all of it is on disk."""
    target = Path(path)
    draft = target.parent / f".{uuid.uuid4().hex}.part"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        stream = draft.open("xb")
        try:
            with stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"{path}: cannot be written: {error.strerror or error}") from error


def write_file(path: PathLike, content: str | bytes) -> Path:
    with writing(path) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)
    return Path(path)


def require_writable(path: PathLike, *, folder: bool = False) -> None:
    """Fail before a long computation, rather than after it, if `path` cannot be written."""
    target = Path(path)
    if os.path.exists(target) and target.is_dir() != folder:
        raise BadInput(f"{path}: cannot be written: it is {'not ' * folder}a folder")
    parents = [target] * folder + list(target.absolute().parents)
    nearest = next(parent for parent in parents if os.path.exists(parent))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise BadInput(f"{path}: cannot be written: {nearest} is no writable folder")
