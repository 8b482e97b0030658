"""Compiled kernels on disk, named by their fingerprints.

numba's own cache watches one source file, so it misses an edited callee, and a notebook has none.
"""

import gc
import logging
import os
import pickle
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numba
from numba.core import compiler, serialize, sigutils, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.misc.appdirs import user_cache_dir

from ballhound_core.compiler.fingerprint import fingerprint
from ballhound_core.compiler.pipeline import (
    CalleeCompiler,
    LeanCompiler,
    rebuild_callee,
    reduce_callee,
)
from ballhound_core.storage.files import replacing

KEPT = 64  # versions of kernels that share a name

log = logging.getLogger("ballhound")


class _Cached(CPUDispatcher):
    """Its subclasses say what of a compiled kernel is stored, and how that is put to use."""

    def compile(self, signature: Any) -> Any:
        arguments = tuple(sigutils.normalize_signature(signature)[0])
        with global_compiler_lock, self._compiling_counter:
            if arguments not in self.overloads:
                if self.targetoptions["_nrt"]:
                    self.targetctx.refresh()  # starts numba's allocator
                self._add(arguments)
            return self.overloads[arguments].entry_point

    def _add(self, arguments: tuple) -> None:
        function = self.py_func
        layouts = [getattr(kind, "digest", kind) for kind in arguments]
        machine = self.targetctx.codegen().magic_tuple(), sys.implementation.cache_tag
        options = type(self).__name__, sorted(self.targetoptions.items())
        key = fingerprint(function, options, layouts, machine)
        name = re.sub(r"\W", "", function.__qualname__)
        path = (folder := _folder()) and folder / f"{name}-{key}.nbc"
        # The symbol is named after the function, and two versions may meet in one process.
        with _one_process_at_a_time(path), _renamed(function, f"{name}_{key}"):
            if parts := _load(path):
                self._adopt(None, parts)
                return
            _say_once("Compiling kernels, once: this takes about half a minute.")
            gc.collect(1)  # each compile leaves large cycles
            compiled = self._compiler.compile(arguments, None)
            parts = self._reduce(compiled)
            if path and not compiled.library.has_dynamic_globals:
                _save(path, parts)
            self._adopt(compiled, parts)


class Kernel(_Cached):
    def __init__(self, function: Any, **options: Any) -> None:
        pipeline = compiler.Compiler if options["_nrt"] else LeanCompiler
        super().__init__(
            function, targetoptions={"nopython": True} | options, pipeline_class=pipeline
        )

    @cached_property
    def hook(self) -> Kernel:
        """As a schedule calls it: by its address, with no wrapper for Python."""
        return Kernel(self.py_func, **self.targetoptions | {"no_cpython_wrapper": True})

    @cached_property
    def _numba_type_(self) -> Any:
        """A user's kernel may allocate and print, for which it must be compiled whole."""
        self._callee = self if self.targetoptions["_nrt"] else _Callee(self)
        return types.Dispatcher(self._callee)

    def _reduce(self, compiled: Any) -> tuple:
        *parts, environments = compiled._replace(type_annotation=None)._reduce()
        # Ours use none, and loading one imports numba's NumPy, and SciPy with it.
        return *parts, environments if self.targetoptions["_nrt"] else ()

    def _adopt(self, compiled: Any, parts: tuple) -> None:
        if not compiled:
            compiled = compiler.CompileResult._rebuild(self.targetctx, *parts)
            self.targetctx.insert_user_function(
                compiled.entry_point, compiled.fndesc, [compiled.library]
            )
        self.add_overload(compiled)


class _Callee(_Cached):
    def __init__(self, kernel: Kernel) -> None:
        options = kernel.targetoptions | {"no_cpython_wrapper": True}
        super().__init__(kernel.py_func, targetoptions=options, pipeline_class=CalleeCompiler)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """numba would compile it again for each constant that it is given."""
        return super().get_call_template([*map(types.unliteral, args)], kws)

    def _reduce(self, compiled: Any) -> tuple:
        return reduce_callee(compiled)

    def _adopt(self, compiled: Any, parts: tuple) -> None:
        rebuilt = rebuild_callee(self.targetctx, *parts)
        self.overloads[rebuilt.signature.args] = rebuilt


def _load(path: Path | None) -> tuple | None:
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        return pickle.loads(path.read_bytes()) if path else None
    return None


def _save(path: Path, parts: tuple) -> None:
    with suppress(OSError):  # a full disk costs only the cache
        with replacing(path) as file:
            file.write(serialize.dumps(parts))
        versions = path.parent.glob(path.name.rpartition("-")[0] + "-*.nbc")
        for old in sorted(versions, key=os.path.getmtime)[:-KEPT]:
            old.unlink()


@cache
def _say_once(message: str) -> None:
    log.info(message)


@cache
def _folder() -> Path | None:
    """Never beside a user's file: a stored run could bring a cache of its own."""
    beside = Path(__file__).parent / "__pycache__"
    for root in filter(None, (numba.config.CACHE_DIR, beside, user_cache_dir("numba"))):
        with suppress(OSError):
            (folder := Path(root, "ballhound")).mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    log.info("Compiling every time, as no cache folder is writable: set NUMBA_CACHE_DIR.")
    return None


@contextmanager
def _one_process_at_a_time(entry: Path | None) -> Iterator[None]:
    """Workers that start cold wait for the first one's result. With no locks, each compiles."""
    with ExitStack() as held:
        if entry and not entry.exists():
            with suppress(ImportError, OSError):
                import fcntl

                lock = entry.with_suffix(".lock")
                file = held.enter_context(lock.open("w"))
                held.callback(lock.unlink, missing_ok=True)
                fcntl.flock(file, fcntl.LOCK_EX)
        yield


@contextmanager
def _renamed(function: Any, name: str) -> Iterator[None]:
    """Loading compiled code imports the module that it names, which a user's may not allow."""
    before = function.__module__, function.__qualname__
    function.__module__, function.__qualname__ = __name__, name
    try:
        yield
    finally:
        function.__module__, function.__qualname__ = before
