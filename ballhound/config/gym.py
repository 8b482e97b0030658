"""How settings name a Gymnasium environment, its arguments and its wrappers."""

import json
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, model_validator

from ballhound.config.yaml_file import typed
from ballhound_core.code.choice import SESSION, Choice, Words
from ballhound_core.code.trust import require_trust
from ballhound_core.errors import InputError, is_installed
from ballhound_core.settings import NOTHING

NOWHERE = "a saved Agent's environment"  # which its file does not name


def _arguments(value: Any) -> Any:
    if isinstance(value, str) and value.lower() in NOTHING:
        return {}
    try:
        return json.loads(json.dumps(typed(value), allow_nan=False))
    except TypeError, ValueError:
        raise ValueError("a run stores only finite numbers, text, lists and tables") from None


class GymId(Choice):
    """`module:Name` or `file.py:Name`. A user's module is stored as a part is; a library is not."""

    may_be_installed: ClassVar[bool] = True

    def found(self, folder: Path) -> Self:
        if self.home in ("", SESSION) or self.home.lower().endswith(".py"):
            return self
        top, *inner = self.home.split(".")
        if not all(name.isidentifier() for name in (top, *inner)):
            raise InputError(f"{self.part}: put it in a file, and name it as module:Name")
        spec = None if top in sys.modules and not sys.modules[top].__spec__ else find_spec(top)
        if spec and spec.origin and is_installed(spec.origin):
            return self
        places = [*(spec.submodule_search_locations or [str(spec.origin)])] if spec else []
        for root in (folder, Path(), *(Path(place).parent for place in places)):
            for file in (Path(top, *inner, "__init__.py"), Path(top, *inner).with_suffix(".py")):
                if (root / file).is_file() and not is_installed(str(root / file)):
                    return self.moved((root / file).resolve())
        if not spec:
            raise InputError(f"no module named {self.home!r}, here or installed")
        return self

    def checked(self, built_in: Words) -> Self:
        if (sources := self.sources()) and sources.is_stored:
            require_trust(sources.digest, sources)
        return self


class Wrapper(GymId):
    """A name, `{name: {arguments}}`, or the arguments beside `part: name`."""

    @model_validator(mode="before")
    @classmethod
    def _from_name_or_class(cls, value: Any) -> Any:
        if not isinstance(value, Mapping):
            value = {"part": value}
        elif "part" not in value and len(value) == 1:
            [(name, arguments)] = value.items()
            if isinstance(arguments := _arguments(arguments or {}), dict):
                value = arguments | {"part": name}
        if isinstance(name := value.get("part"), type):
            name = f"{name.__module__}:{name.__name__}"
        if not isinstance(name, str):
            raise ValueError("expected a wrapper's name, or {name: {argument: value}}")
        home, _, name = name.strip().rpartition(":" if ":" in name else ".")
        own = home and not f"{home}.".startswith("gymnasium.wrappers.")
        return _arguments({**value, "part": None}) | {"part": f"{home}:{name}" if own else name}


def listed(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return value
    return [] if str(value).lower() in NOTHING else [value]


Arguments = Annotated[dict[str, Any], BeforeValidator(_arguments)]
Wrappers = Annotated[tuple[Wrapper, ...], BeforeValidator(listed)]
