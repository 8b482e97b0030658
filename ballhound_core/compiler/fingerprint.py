"""A digest of all that a kernel's machine code depends on: its callees and constants too."""

import hashlib
import inspect
import re
from collections.abc import Iterator
from enum import Enum
from functools import cache
from importlib.metadata import version
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.ccallback import CFunc
from numba.core.dispatcher import Dispatcher
from numba.core.typing.templates import builtin_registry
from numba.experimental.jitclass.base import JitClassType
from numba.np.ufunc.dufunc import DUFunc

# Their functions are numba's to compile, and so are covered by its version.
LIBRARIES = ("builtins", "math", "operator", "numpy", "numba", "llvmlite")
ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")

Seen = dict[object, int]  # in the order of their first mention


def fingerprint(function: FunctionType, *context: object) -> str:
    digest = hashlib.sha256(repr((_compiler(), context)).encode())
    for piece in _pieces(function, (), {}):
        digest.update(piece.encode(errors="replace") + b"\0")
    return digest.hexdigest()[:24]


@cache
def _compiler() -> tuple[str, ...]:
    ours = (path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return version("numba"), np.__version__, hashlib.sha256(b"".join(ours)).hexdigest()


def _pieces(value: Any, names: tuple[str, ...], seen: Seen) -> Iterator[str]:
    """`names` are those that the code which refers to the value uses."""
    if isinstance(value, ModuleType):
        yield value.__name__
        if value.__name__.partition(".")[0] not in LIBRARIES and (value, names) not in seen:
            seen[value, names] = len(seen)
            yield from _named(vars(value), names, seen)
    elif (inner := _made_of(value)) is not None:
        yield type(value).__name__
        yield from _pieces(inner, names, seen)
    elif isinstance(value, FunctionType):
        first = value not in seen
        yield f"{value.__module__}.{value.__name__} {seen.setdefault(value, len(seen))}"
        if first and str(value.__module__).partition(".")[0] not in LIBRARIES:
            yield from _function(value, seen)
    elif isinstance(value, np.ndarray | np.generic):
        yield f"{value.dtype}{value.shape}{value.strides}"
        yield hashlib.sha256(value.tobytes()).hexdigest()
    elif isinstance(value, tuple):
        yield f"{type(value).__name__}{getattr(value, '_fields', len(value))}"
        for item in value:
            yield from _pieces(item, names, seen)
    elif isinstance(value, type):
        yield f"{value.__module__}.{value.__qualname__}"
        yield repr([getattr(value, n, None) for n in ("_fields", "_field_defaults", "__members__")])
    elif isinstance(value, list | dict | set):  # no kernel can use one: the name is an attribute's
        yield type(value).__name__
    else:  # a number, a builtin, a ufunc, a dtype, or whatever else numba may learn to take
        yield f"{type(value).__name__} {getattr(value, '__module__', '')}"
        yield repr(value) if isinstance(value, str | bytes) else ADDRESS.sub("", repr(value))


def _made_of(value: Any) -> Any:
    """What defines an enum's member, or the result of one of numba's decorators."""
    if isinstance(value, Enum):
        return type(value), value.value
    if isinstance(value, DUFunc):
        return value._dispatcher.py_func, value._frozen and repr(value.types)
    if isinstance(value, Dispatcher):
        fixed = not value._can_compile and value.nopython_signatures
        return value.py_func, repr((sorted(value.targetoptions.items()), value.locals, fixed))
    if isinstance(value, CFunc):
        return value._pyfunc, repr(value._sig)
    if isinstance(value, JitClassType):
        kind = value.class_type
        getters = [(name, *ways.values()) for name, ways in kind.jit_props.items()]
        return (
            repr(kind.struct),
            *kind.jit_methods.items(),
            *kind.jit_static_methods.items(),
            *getters,
        )
    return getattr(value, "_defn", None)  # of an intrinsic


def _function(function: FunctionType, seen: Seen) -> Iterator[str]:
    names: list[str] = []
    for code in _codes(function.__code__):
        names += code.co_names
        constants = [c for c in code.co_consts if not inspect.iscode(c) and c != function.__doc__]
        plain = [sorted(map(repr, c)) if isinstance(c, frozenset) else c for c in constants]
        yield repr((code.co_code, code.co_names, code.co_varnames, plain))
    cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
    defaults = function.__defaults__, *(function.__kwdefaults__ or {}).items()
    kinds = [kind for overloaded, kind in builtin_registry.globals if overloaded is function]
    overloads = tuple(getattr(t, "_overload_func", None) for kind in kinds for t in kind.templates)
    yield from _pieces((defaults, cells, overloads), tuple(names), seen)
    yield from _named(function.__globals__, tuple(names), seen)


def _named(space: dict[str, Any], names: tuple[str, ...], seen: Seen) -> Iterator[str]:
    for name in dict.fromkeys(names):
        if name in space:
            yield name
            yield from _pieces(space[name], names, seen)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if inspect.iscode(constant):
            yield from _codes(constant)
