"""Lazy package exports, so that reading settings does not import numba."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from ballhound_core.errors import PACKAGES, is_ours


def exports(package: str, **module_of: str) -> Callable[[str], Any]:
    """A package's `__getattr__`, which imports each name from its submodule on first use."""

    def resolve(name: str) -> Any:
        if name not in module_of:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{module_of[name]}"), name)

    return resolve


def require_own_packages() -> None:
    """Their names are common ones, which a file in the user's folder would take over."""
    for name in PACKAGES:
        spec = find_spec(name)
        if spec and spec.origin and not is_ours(spec.origin):
            raise ImportError(f"{spec.origin} hides Ballhound's package {name!r}: rename it")
