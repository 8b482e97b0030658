"""Named arrays in an `.npz` file that has a version, holds no pickle, and shows any damage."""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from ballhound_core.errors import InputError
from ballhound_core.storage.files import check_format, replacing

# What NumPy and zipfile raise for a damaged archive, depending on where the damage is.
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, TokenError, SyntaxError, ValueError, EOFError),
    *(KeyError, OSError, RuntimeError, MemoryError),
)


class DamagedError(InputError):
    """A stored file cannot be read back."""


def save_arrays(path: Path, format: int, arrays: Mapping[str, Any]) -> None:
    with replacing(path) as file:
        np.savez(file, format=format, arrays=len(arrays), **arrays)


def load_arrays(path: Path, format: int) -> dict[str, np.ndarray]:
    """The arrays of a file up to that format. Its own is under `format`: 1 if it gives none."""
    with path.open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                arrays = {"format": np.array(1), **archive}
        except DAMAGE:
            raise DamagedError(f"{path} is damaged, or is not an .npz file") from None
    check_format(path, arrays["format"], format)
    listed = arrays.pop("arrays", None)  # each array has a checksum, but their list has none
    if listed is not None and listed.tolist() != len(arrays) - 1:
        raise DamagedError(f"{path} is damaged")
    return arrays
