"""Which code a stored run may make this user run. Code goes by a digest."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from ballhound_core.errors import InputError

_own: set[str] = set()
_granted: set[str] = set()
_granting = ContextVar("granting", default=False)


def grant(digest: str) -> None:
    """Trust it until the program ends. It never becomes the user's own by that."""
    _granted.add(digest)


@contextmanager
def trusting(trust: bool) -> Iterator[None]:
    """With `trust`, grant all code that asks within."""
    before = _granting.set(trust or _granting.get())
    try:
        yield
    finally:
        _granting.reset(before)


def remember_as_own(digest: str) -> None:
    if digest not in _granted:
        _own.add(digest)
        with suppress(OSError, RuntimeError):  # with no home, runs then ask for --trust
            _mark(digest).parent.mkdir(parents=True, exist_ok=True)
            _mark(digest).touch()


def require_trust(digest: str, code: object) -> None:
    with suppress(OSError, RuntimeError):
        if digest in _own or digest in _granted or _mark(digest).exists():
            return
    if not _granting.get():
        raise InputError(
            f"this needs to run {code}, which is not code of your own. "
            "Read it, and then add --trust, or in Python trust=True."
        )
    grant(digest)


def _mark(digest: str) -> Path:
    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state"
    return Path(state, "ballhound/own-parts", digest)
