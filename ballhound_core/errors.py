"""The errors that Ballhound raises on purpose."""

import os
import site
import sysconfig
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

PACKAGES = ("ballhound", "ballhound_core", "brain", "cpg", "sim", "worlds")
_OURS = tuple(f"{Path(__file__).parents[1] / name}{os.sep}" for name in PACKAGES)
_LIBRARIES: tuple[str, ...] = ("<frozen", sysconfig.get_path("stdlib"), site.getusersitepackages())
_LIBRARIES += (*site.getsitepackages(),)
DATACLASS_INIT = "<string>", "__init__"  # the file and name of that generated function


class BallhoundError(Exception):
    """A fault that one message explains. The command line prints it without a traceback."""

    exit_status = 1


class InputError(BallhoundError, ValueError):
    """The user's mistake: a bad setting, file or argument."""

    exit_status = 2


class PartError(InputError):
    """A mistake in a part. The message starts with its file and line."""


def is_ours(file: str) -> bool:
    return file.startswith(_OURS)


def is_installed(file: str) -> bool:
    return file.startswith(_OURS + _LIBRARIES)


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """A message for a name that is not among those known."""
    known = list(known)
    guess = "".join(f" Did you mean {near!r}?" for near in get_close_matches(name, known, n=1))
    return f"unknown {what} {name!r}.{guess} Known: {', '.join(known) or 'none'}"


def caller() -> str:
    """The innermost file and line of the call stack that is not in this package."""
    here = f"{Path(__file__).parent}{os.sep}"
    return next(
        f"{frame.f_code.co_filename}:{line}"
        for frame, line in traceback.walk_stack(None)
        if not frame.f_code.co_filename.startswith(here)
        and (frame.f_code.co_filename, frame.f_code.co_name) != DATACLASS_INIT
    )


def users_line(error: BaseException) -> str | None:
    """The last line of the user's own code that the error passed through."""
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}"
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not is_installed(frame.filename)]
    return f"{own[-1].filename}:{own[-1].lineno}" if own else None


def describe(error: BaseException) -> str:
    text = error.msg if isinstance(error, SyntaxError) else " ".join(str(error).split())
    return text if isinstance(error, BallhoundError) else f"{type(error).__name__}: {text}"


@contextmanager
def blaming(where: str) -> Iterator[None]:
    """Turn an error in a user's code into one message. `where` serves if no line is known."""
    try:
        yield
    except PartError:
        raise
    except Exception as error:
        if (line := users_line(error)) is None and is_ours(where):
            raise
        raise PartError(f"{line or where}: {describe(error)}") from error
