"""What the readers of this folder share."""

import zipfile
from dataclasses import dataclass
from typing import Any

from cubecut.runtime.errors import require_integer
from cubecut.runtime.files import MAX_BYTES


@dataclass(frozen=True)
class Contents:
    """A model that `numeric.as_network` takes, and sentences on how the file was read."""

    model: Any
    notes: tuple[str, ...] = ()
    is_json: bool = False
    number_format: str | None = None
    """Where the arrays no longer show it."""


def require_modest_archive(archive: zipfile.ZipFile) -> None:
    unpacked = sum(member.file_size for member in archive.infolist())
    require_integer("its unpacked size in bytes", unpacked, 0, MAX_BYTES)
