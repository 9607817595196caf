"""Files whose names a command chooses itself. It may replace only those that it wrote.

Each folder keeps a list of what was written there, by which command, and with what SHA-256. So a
stranger's file is safe, and so is one of ours that somebody has edited since.
"""

import hashlib
import io
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cubecut.runtime.errors import BadInput
from cubecut.runtime.files import read_json
from cubecut.runtime.outputs import (
    replace_together,
    require_folder,
    require_replaceable,
    write_errors,
)

LIST, LOCK = ".cubecut.json", ".cubecut.lock"
_FORMAT, _VERSION = "cubecut-written", 1
_SECONDS_FOR_A_WRITE = 5


@contextmanager
def locked(folder: Path, wait: float = 0) -> Iterator[None]:
    """Keep other processes out. The system drops the lock when its holder ends, however it ends."""
    import filelock

    lock = filelock.FileLock(folder / LOCK)
    with write_errors(folder):
        Path(os.path.realpath(folder)).mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=wait)
        except filelock.Timeout:
            raise BadInput(
                f"another cubecut is writing into {folder}; wait for it, or choose another folder"
            ) from None
    try:
        yield
    finally:
        with suppress(OSError):  # on Windows the library removes it
            (folder / LOCK).unlink()
        lock.release()


@dataclass(frozen=True)
class OutputFolder:
    """Making one refuses, before any work, whatever stands in the way.

    `writers` gives the command to which each name belongs.
    """

    path: Path
    writers: Mapping[str, str]
    named: str | None = None
    """The one of these files that the user gave as `--out`, and that may be anybody's."""

    def __post_init__(self) -> None:
        require_folder(self.path)
        self._present(self._listed())

    def write(self, contents: Mapping[str, bytes | None]) -> tuple[Path, ...]:
        """Replace these files together. None removes one, which would pass for part of the rest."""
        with locked(self.path, _SECONDS_FOR_A_WRITE), write_errors(self.path):
            listed = self._listed()
            present = self._present(listed)
            for name in present.keys() | contents.keys():
                # The old hash stays too, in case the change is cut short.
                hashes = [present[name]] if name in present else []
                if (content := contents.get(name)) is not None:
                    hashes.append(hashlib.sha256(content).hexdigest())
                if hashes:
                    listed[name] = {"by": self.writers[name], "sha256": sorted(set(hashes))}
            document = {
                "format": _FORMAT,
                "version": _VERSION,
                "files": dict(sorted(listed.items())),
            }
            for name, content in contents.items():
                if content is not None:
                    (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            everything = {LIST: json.dumps(document, indent=1).encode() + b"\n", **contents}
            replace_together(
                {
                    self.path / name: None if content is None else io.BytesIO(content)
                    for name, content in everything.items()
                }
            )
        return tuple(self.path / name for name, content in contents.items() if content is not None)

    def _listed(self) -> dict[str, Any]:
        path = self.path / LIST
        if not os.path.lexists(path):
            return {}
        require_replaceable(path)
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            document = read_json(path)
            if (document["format"], document["version"]) == (_FORMAT, _VERSION):
                return {
                    name: {"by": str(entry["by"]), "sha256": list(entry["sha256"])}
                    for name, entry in document["files"].items()
                }
        raise BadInput(f"{path} is no list that this cubecut wrote; choose another folder")

    def _present(self, listed: Mapping[str, Any]) -> dict[str, str]:
        """The hash of each of our files that exists. Any other file of such a name is refused."""
        present = {}
        for name, writer in self.writers.items():
            path, entry = self.path / name, listed.get(name)
            require_replaceable(path)
            if name == self.named or not os.path.lexists(path):
                continue
            why = f"is not a file that cubecut {writer} wrote, by the list in {LIST}"
            if entry and entry["by"] == writer and not path.is_symlink():
                with write_errors(path), path.open("rb") as stream:
                    present[name] = hashlib.file_digest(stream, "sha256").hexdigest()
                if present[name] in entry["sha256"]:
                    continue
                why = f"has changed since cubecut {writer} wrote it"
            raise BadInput(f"{path} {why}; move it, or choose another place for the output")
        return present
