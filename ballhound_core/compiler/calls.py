"""Call a kernel through its address, so that a compiled loop need not know what it runs.

The call follows numba's own convention, which costs a few nanoseconds and carries exceptions.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from numba import types
from numba.core.errors import NumbaError
from numba.extending import intrinsic

from ballhound_core.compiler import INTERPRETED
from ballhound_core.errors import PartError, is_ours

_interpreted: WeakValueDictionary[int, Any] = WeakValueDictionary()


def addresses(hook: Any, record: Any) -> tuple[int, int]:
    """What `call` needs to run `hook(record)`. This compiles the hook."""
    if INTERPRETED:
        _interpreted.update({id(hook): hook, id(record): record})
        return id(hook), id(record)
    arguments, called = (record._numba_type_,), getattr(hook, "hook", hook)
    try:
        called.compile(arguments)
    except (NumbaError, TypeError) as error:
        if is_ours(hook.__code__.co_filename):
            raise
        raise PartError(_explain(error, hook)) from error
    compiled = called.overloads[arguments]
    if compiled.signature.return_type != types.none:
        raise PartError(f"{place(hook)}: {hook.__name__} must return nothing")
    return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name), record._address


def bound(kernel: Any, record: Any) -> Callable[[], Any]:
    """`kernel(record)` for a Python loop, without numba's search for the record's type."""
    return partial(kernel if INTERPRETED else kernel.compile((record._numba_type_,)), record)


def is_kernel(member: Any) -> bool:
    return hasattr(member, "py_func") or (INTERPRETED and hasattr(member, "__wrapped__"))


def source(hook: Any) -> Any:
    """The Python function behind a kernel."""
    return getattr(hook, "__wrapped__", hook)


def place(hook: Any) -> str:
    code = source(hook).__code__
    return f"{code.co_filename}:{code.co_firstlineno}"


def _explain(error: Exception, hook: Any) -> str:
    """numba's page of text as one line: the innermost place in the user's code, and the reason."""
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    places = re.findall(r"^During: [^\n]*? at (\S[^\n]*) \((\d+)\)$", text, re.M)
    places += re.findall(r'File "(.*)", line (\d+)', text)
    own = [f"{file}:{line}" for file, line in places if not is_ours(file) and "numba" not in file]
    lines = [line.strip(" >") for line in text.splitlines() if line.strip()]
    reasons = [line for line in lines if not line.startswith("Failed in nopython")]
    reason = " ".join(reasons[: 2 if reasons[0].endswith(":") else 1])
    return f"{own[0] if own else place(hook)}: cannot compile {hook.__name__}: {reason}"


@intrinsic
def _call(typing_context: Any, hook: Any, record: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        convention, taken = context.call_conv, (types.voidptr,)
        kind = convention.get_function_type(types.none, taken)
        function = builder.inttoptr(args[0], kind.as_pointer())
        block = builder.inttoptr(args[1], context.get_value_type(types.voidptr))
        status, _ = convention.call_function(builder, function, types.none, taken, [block])
        with builder.if_then(status.is_error, likely=False):
            convention.return_status_propagate(builder, status)

    return types.void(types.int64, types.int64), build


call = (lambda hook, record: _interpreted[hook](_interpreted[record])) if INTERPRETED else _call
