"""Writing files so that nothing is lost: whole or not at all, and never over an input.

Content gathers in memory or in a file without a name. Only then do drafts appear beside their
targets, for a moment in which Ctrl-C and termination wait. A draft's name follows from its
target's, so one that a kill leaves in that moment goes with the next write.
"""

import gzip
import hashlib
import io
import os
import shutil
import signal
import stat
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from cubecut.runtime.errors import BadInput
from cubecut.runtime.files import PathLike, is_input, require_file_name, suffix_of

JSON, HTML = (".json",), (".html", ".htm")
_FORMATS = {
    *(*JSON, *HTML, ".csv", ".tsv", ".xlsx", ".xls", ".parquet", ".yaml", ".yml", ".toml", ".xml"),
    *(".tex", ".md", ".docx", ".pdf", ".png", ".svg", ".jpg", ".jpeg", ".gif", ".mp4", ".ipynb"),
    *(".pt", ".pth", ".pt2", ".ckpt", ".bin", ".safetensors", ".onnx", ".keras", ".h5", ".hdf5"),
    *(".npz", ".npy", ".mat", ".pkl", ".pickle", ".joblib", ".tflite", ".nnet", ".vnnlib", ".py"),
    *(".lean", ".cnf", ".dimacs", ".drat", ".lrat", ".pla", ".blif", ".aig", ".aag", ".v"),
    *(".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst"),
}
"""Suffixes that promise a format. Any other, such as .cert, is the user's own affair."""
_ENDINGS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


@contextmanager
def write_errors(path: PathLike) -> Iterator[None]:
    require_file_name(path)
    try:
        yield
    except OSError as error:
        raise BadInput(f"{path}: cannot be written: {error.strerror or error}") from error


def require_replaceable(path: PathLike) -> Path:
    """The file that a user's name stands for, through any links. Call it before long work, too."""
    with write_errors(path):
        target = Path(os.path.realpath(path))
        # Either may exist alone: missing/../file has only a target, and /dev/stdout has none.
        for name in (path, target):
            with suppress(FileNotFoundError):
                _require_plain(path, os.stat(name).st_mode, name)
    _require_room(path, target.parent)
    return target


def require_savable(suffixes: Sequence[str], path: PathLike) -> Path:
    """As `require_replaceable`, for a format with these suffixes. The name may promise no other."""
    target, suffix = require_replaceable(path), suffix_of(Path(path))
    if suffix in _FORMATS and suffix not in suffixes:
        raise BadInput(f"{path}: this is saved as {suffixes[0]}, not as {suffix}")
    return target


def save_as(suffixes: Sequence[str], path: PathLike, content: str | bytes) -> Path:
    """In a format with these suffixes, and packed if the name ends in ``.gz``."""
    require_savable(suffixes, path)
    if Path(path).suffix.lower() == ".gz":
        content = gzip.compress(_encoded(content), compresslevel=6, mtime=0)
    return write_file(path, content)


def _encoded(content: str | bytes) -> bytes:
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


def _require_plain(path: PathLike, mode: int, name: PathLike) -> None:
    if not stat.S_ISREG(mode):
        kind = "a folder" if stat.S_ISDIR(mode) else "a pipe or a device, not a plain file"
        raise BadInput(f"{path}: cannot be written: it is {kind}")
    if is_input(name):
        raise BadInput(f"{path} is an input of this command; choose another name for the output")
    if not (mode & stat.S_IWUSR and os.access(name, os.W_OK)):
        raise BadInput(f"{path}: cannot be written: it is read-only")


def require_folder(path: PathLike) -> None:
    """It exists and can be written, or could be made."""
    with write_errors(path), suppress(FileNotFoundError):
        if not stat.S_ISDIR(os.stat(path).st_mode):
            raise BadInput(f"{path}: cannot be written: it is not a folder")
    if any(
        p.name == os.pardir and not os.path.exists(p) for p in (Path(path), *Path(path).parents)
    ):
        raise BadInput(f"{path}: cannot be written: it leads through a folder that does not exist")
    _require_room(path, Path(os.path.realpath(path)))


def _require_room(path: PathLike, folder: Path) -> None:
    nearest = next(parent for parent in (folder, *folder.parents) if os.path.exists(parent))
    if not (os.path.isdir(nearest) and os.access(nearest, os.W_OK)):
        raise BadInput(f"{path}: cannot be written: {nearest} is no writable folder")


@contextmanager
def writing(path: PathLike) -> Iterator[IO[bytes]]:
    """A stream whose content replaces `path` only once all of it is on disk."""
    target = require_replaceable(path)
    with write_errors(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=target.parent) as stream:
            yield stream
            stream.seek(0)
            replace_together({target: stream})


def write_file(path: PathLike, content: str | bytes) -> Path:
    target = require_replaceable(path)
    with write_errors(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        replace_together({target: io.BytesIO(_encoded(content))})
    return Path(path)


def replace_together(contents: Mapping[Path, IO[bytes] | None]) -> None:
    """All of these files change, or none. None removes one.

    The first changes in one step. The others' old versions leave before any new one arrives, so
    that not even a kill can mix them.
    """
    drafts = {path: _beside(path, "new") for path, stream in contents.items() if stream}
    retired = {path: _beside(path, "old") for path in list(contents)[1:]}
    with _uninterrupted(), ExitStack() as clean_up, ExitStack() as undo:
        for leftover in (*drafts.values(), *retired.values()):
            leftover.unlink(missing_ok=True)
            clean_up.callback(leftover.unlink, missing_ok=True)
        for path, stream in contents.items():
            if stream:
                _write_draft(drafts[path], stream, like=path)
        for path in filter(os.path.exists, retired):
            path.rename(retired[path])
            undo.callback(retired[path].rename, path)
        for path, draft in drafts.items():
            draft.replace(path)
            if path in retired:
                undo.callback(path.unlink)
        undo.pop_all()


def _beside(path: Path, age: str) -> Path:
    """Of a fixed length, since the target's own name may be as long as a name can be."""
    return path.with_name(f".{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]}-{age}.part")


def _write_draft(draft: Path, content: IO[bytes], like: Path) -> None:
    with draft.open("xb") as stream:
        with suppress(FileNotFoundError):
            shutil.copymode(like, draft)
        shutil.copyfileobj(content, stream)
        stream.flush()
        os.fsync(stream.fileno())


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Signals that end a program are delivered afterwards. Only the main thread can hold them."""
    is_main = threading.current_thread() is threading.main_thread()
    held = [number for number in _ENDINGS if is_main and signal.getsignal(number) is not None]
    arrived: list[int] = []
    handlers = {number: signal.signal(number, lambda n, _: arrived.append(n)) for number in held}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number in arrived:
            signal.raise_signal(number)
