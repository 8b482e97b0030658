"""Results kept with a note in a JSON file. Saving only ever adds to a file."""

import json
import unicodedata
import zlib
from collections.abc import Sequence
from pathlib import Path

from pydantic import Field, ValidationError

from ballhound.latent.result import Exported, Result
from ballhound.latent.settings import MAX_CAPTURES, MAX_NOTE
from ballhound_core.errors import InputError
from ballhound_core.settings import explain
from ballhound_core.storage.files import locked, write_text

FORMAT = "ballhound-latent-1"
MAX_BYTES = 8_000_000  # six captures at the largest settings take under 3 MB


class _File(Exported):
    format: str = Field(pattern=f"^{FORMAT}$")
    checksum: int
    captures: list[Result] = Field(min_length=1, max_length=MAX_CAPTURES)


def load(path: Path) -> list[Result]:
    try:
        if not path.is_file():
            raise InputError(f"there is no captures file at {path}")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES:,} bytes, so is not a captures file")
        text = path.read_bytes()
        file = _File.model_validate_json(text)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except ValidationError as error:
        fault = explain(error) if error.errors()[0]["loc"] else "it is not a JSON object"
        raise InputError(f"{path} is damaged or holds no captures: {fault}") from None
    if file.checksum != _checksum(json.loads(text)["captures"]):
        raise InputError(f"{path} is damaged: its values have changed since they were captured")
    for capture in file.captures:
        check_note(capture.note)
    return file.captures


def check_note(note: str) -> None:
    if len(note) > MAX_NOTE or any(unicodedata.category(c) in ("Cc", "Cs") for c in note):
        raise InputError(f"a note is one line of text, of at most {MAX_NOTE} characters")


def check_room(path: Path, count: int) -> list[Result]:
    """What the file holds already, provided that `count` more captures fit beside it."""
    held = load(path) if path.exists() else []
    if len(held) + count > MAX_CAPTURES:
        raise InputError(
            f"{path} holds {len(held)} of at most {MAX_CAPTURES} captures, "
            f"so {count} more will not fit: name another file"
        )
    return held


def add(path: Path, results: Sequence[Result]) -> None:
    """Append under a lock and by renaming, so no second writer or kill can lose a capture."""
    for result in results:
        check_note(result.note)
    path = path.resolve()
    try:
        with locked(path.with_name(f".{path.name}.lock")):
            kept = [*check_room(path, len(results)), *results]
            data = [result.model_dump(mode="json") for result in kept]
            file = {"format": FORMAT, "checksum": _checksum(data), "captures": data}
            write_text(path, json.dumps(file))
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _checksum(captures: list[dict]) -> int:
    """It leaves out the notes, which may be edited in the file."""
    values = [capture | {"note": ""} for capture in captures]
    return zlib.crc32(json.dumps(values, sort_keys=True).encode())
