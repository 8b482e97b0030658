"""The `kernel` decorator, and a compile cache that notices changes in imported files."""

import hashlib
import logging
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from filelock import FileLock
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock

Function = TypeVar("Function", bound=Callable[..., Any])

ROOT = Path(__file__).parents[1]
IMPORT = re.compile(rb"^\s*(?:from|import) ((?:ballhound|brain|cpg|sim|worlds)[\w.]*)", re.M)


def kernel(function: Function) -> Function:
    """Compile on first call. A kernel allocates nothing and releases the GIL.

    There is no fast-math: a kernel gives the same bits wherever it is inlined.
    """
    return _compiled(function, forceinline=False)


def inlined(function: Function) -> Function:
    """A kernel that is always merged into its callers. That slows compiling: measure first."""
    return _compiled(function, forceinline=True)


def _compiled(function: Function, forceinline: bool) -> Function:
    options = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
    dispatcher = numba.njit(function, forceinline=forceinline, **options)
    try:
        _lock(os.getpid())
        dispatcher._cache = _Cache(function)
        dispatcher.compile = _one_process_at_a_time(dispatcher.compile)
    except RuntimeError:
        _say_once("Compiling every time, as no cache folder is writable: set NUMBA_CACHE_DIR.")
    return dispatcher


class _Cache(FunctionCache):
    """numba stamps an entry with its own file alone, though it holds its callees' code too."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _stamp(Path(function.__code__.co_filename))

    def load_overload(self, *args: Any) -> Any:
        compiled = super().load_overload(*args)
        if compiled is None:
            _say_once("Compiling kernels, once: this takes up to a minute.")
        return compiled

    def save_overload(self, *args: Any) -> None:
        with suppress(OSError):  # a full disk costs only the cache
            super().save_overload(*args)


@cache
def _say_once(message: str) -> None:
    logging.getLogger("ballhound").info(message)


@cache
def _source(file: Path) -> tuple[bytes, list[Path]]:
    """A file's digest, and our files that it imports. A package counts whole."""
    text = file.read_bytes()
    imported: list[Path] = []
    for name in IMPORT.findall(text):
        path = ROOT.joinpath(*name.decode().split("."))
        imported += path.glob("*.py") if path.is_dir() else path.parent.glob(f"{path.name}.py")
    return hashlib.sha256(text).digest(), imported


@cache
def _stamp(file: Path) -> list[bytes]:
    seen, waiting = set(), [file]
    while waiting:
        if (current := waiting.pop()) not in seen:
            seen.add(current)
            waiting += _source(current)[1]
    return sorted(_source(path)[0] for path in seen)


@cache
def _lock(process: int) -> FileLock:
    """One for each process, since a lock does not survive a fork."""
    return FileLock(Path(FunctionCache(kernel).cache_path, "compile.lock"))


def _one_process_at_a_time(compile_: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Workers that start cold then wait for the first one's result instead of repeating it."""

    def compile_locked(signature: Any) -> Any:
        with global_compiler_lock, _lock(os.getpid()):
            return compile_(signature)

    return compile_locked
