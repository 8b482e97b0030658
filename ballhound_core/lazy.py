"""Lazy package exports, so that reading settings does not import numba."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def exports(package: str, **module_of: str) -> Callable[[str], Any]:
    """A package's `__getattr__`, which imports each name from its submodule on first use."""

    def resolve(name: str) -> Any:
        if name not in module_of:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{module_of[name]}"), name)

    return resolve
