"""How settings name a part: a built-in one by a word, a user's by `file.py:Class`."""

import hashlib
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from os.path import expanduser
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_serializer, model_validator
from pydantic.fields import FieldInfo

from ballhound_core.code.importer import run
from ballhound_core.code.sources import Sources
from ballhound_core.errors import InputError, PartError, blaming, unknown
from ballhound_core.settings import Settings, explain

SESSION = "__main__"  # stands for the notebook or script that is running


Words = Mapping[str, str | tuple[str, type[Settings]]]

_given: dict[str, type] = {}


@dataclass(frozen=True, eq=False)
class BuiltIn:
    """Marks a setting with the words that it knows, and the `module:Class` of each.

    Beside that may stand the class of the part's own settings, which are so read without numba.
    """

    parts: Words


class Choice(BaseModel):
    """`part`, and beside it the part's own settings. Reading one runs none of its code."""

    model_config = ConfigDict(extra="allow", frozen=True)

    may_be_installed: ClassVar[bool] = False  # and so go by its name, with no copy stored

    part: str

    @model_validator(mode="before")
    @classmethod
    def _from_name_or_class(cls, value: Any) -> Any:
        value = dict(value) if isinstance(value, Mapping) else {"part": value}
        if isinstance(part := value.get("part"), type):
            here = part.__module__ not in sys.modules or "<locals>" in part.__qualname__
            value["part"] = f"{SESSION if here else part.__module__}:{part.__name__}"
            _given[value["part"]] = part
        elif isinstance(part, str):
            value["part"] = part.strip() if ":" in part else part.strip().lower()
        return value

    @model_serializer
    def _as_written(self) -> Any:
        return {"part": self.part} | self.options if self.options else self.part

    def __str__(self) -> str:
        return self.part

    def __eq__(self, other: object) -> bool:
        return self._as_written() == (other._as_written() if isinstance(other, Choice) else other)

    def __hash__(self) -> int:
        return hash(self.part)

    @property
    def options(self) -> dict[str, Any]:
        return self.model_extra or {}

    @property
    def home(self) -> str:
        """A file, a module, SESSION, or nothing for a built-in part."""
        return self.part.rpartition(":")[0]

    @property
    def needs_trust(self) -> bool:
        """A session's part can only be one that this program has defined as a part."""
        return bool(self.home) and (self.home != SESSION or self.may_be_installed)

    @property
    def class_name(self) -> str:
        return self.part.rpartition(":")[2]

    def sources(self) -> Sources | None:
        texts = [value for value in self.options.values() if isinstance(value, str)]
        return Sources.read(Path(self.home), texts) if self.home.lower().endswith(".py") else None

    def digest(self) -> str:
        """Of its files, or else of its name."""
        sources = self.sources()
        return sources.digest if sources else hashlib.sha256(self.part.encode()).hexdigest()[:32]

    def found(self, folder: Path) -> Self:
        """For a kind of choice that looks for its module in the settings' folder. Runs no code."""
        return self

    def moved(self, file: Path) -> Self:
        return self.model_copy(update={"part": f"{file}:{self.class_name}"})

    def located(self, folder: Path) -> Self:
        """With an absolute file in place of a relative one. Runs no code."""
        if self.home.lower().endswith(".py"):
            return self.moved((folder / expanduser(self.home)).resolve())  # noqa: PTH111
        return self

    def checked(self, built_in: Words) -> Self:
        """With a module's file in place of its name, and all of its settings. Imports the part."""
        if not self.home:
            if self.part not in built_in:
                raise InputError(f"{unknown('part', self.part, built_in)}, or file.py:Class")
            if isinstance(entry := built_in[self.part], tuple):
                return type(self)(part=self.part, **self._as(entry[1]).model_dump(mode="json"))
            for name in self.options:
                raise InputError(f"the built-in part {self.part!r} has no setting {name!r} here")
            return self
        if self.home != SESSION and not self.home.lower().endswith(".py"):
            with blaming(self.part):
                if not (spec := find_spec(self.home)) or not spec.origin:
                    raise InputError(f"no module named {self.home!r}; a file's name ends in .py")
            return self.moved(Path(spec.origin)).checked(built_in)
        own = self.settings(self.load(built_in))
        return type(self)(part=self.part, **own.model_dump(mode="json") if own else {})

    def load(self, built_in: Words) -> type:
        if not self.home:
            entry = built_in[self.checked(built_in).part]
            module, _, name = (entry if isinstance(entry, str) else entry[0]).partition(":")
            return getattr(import_module(module), name)
        if sources := self.sources():
            found = vars(run(sources))
        elif self.home == SESSION:
            found = {self.class_name: _given.get(self.part)} | vars(sys.modules[SESSION])
        else:
            return self.checked(built_in).load(built_in)
        parts = {n: c for n, c in found.items() if isinstance(c, type) and hasattr(c, "_where")}
        if self.class_name in parts:
            return parts[self.class_name]
        if self.home == SESSION:
            raise InputError(
                f"the part {self.class_name} was defined in a notebook or script. Define it again "
                "there, or move it to a file and name it as file.py:Class"
            )
        raise InputError(f"{self.home}: {unknown('part', self.class_name, parts)}")

    def settings(self, cls: Any) -> Settings | None:
        """For the class's field `settings`."""
        if not (self.home or self.options):
            return None
        return self._as(cls._slots["settings"].kind if "settings" in cls._slots else Settings)

    def _as(self, kind: type[Settings]) -> Settings:
        names = {name.lower(): name for name in kind.model_fields}
        for name in self.options:
            if name.lower() not in names:
                raise InputError(unknown(f"setting of {self.class_name}", name, names))
        try:
            return kind.model_validate({names[k.lower()]: v for k, v in self.options.items()})
        except ValidationError as error:
            raise InputError(explain(error)) from None


@dataclass(frozen=True)
class Names:
    """Marks a text that may name code, as a choice of this kind does."""

    kind: type[Choice]


def choices(settings: Settings) -> list[Choice]:
    found: list[Choice] = []

    def note(choice: Choice, _: object) -> Choice:
        found.append(choice)
        return choice

    map_choices(settings, note)
    return found


def words_of(field: FieldInfo) -> Words:
    return next((mark.parts for mark in field.metadata if isinstance(mark, BuiltIn)), {})


def map_choices[Chosen: Settings](
    settings: Chosen, change: Callable[[Choice, Any], Choice], prefix: str = ""
) -> Chosen:
    """With `change(choice, built_in)` in place of each choice. An error names its key."""

    def changed(key: str, value: Any, field: FieldInfo) -> Any:
        if isinstance(value, dict):
            return {name: changed(f"{key}.{name}", v, field) for name, v in value.items()}
        if isinstance(value, tuple):
            return tuple(changed(key, entry, field) for entry in value)
        if isinstance(value, Settings):
            return map_choices(value, change, f"{key}.")
        for mark in field.metadata:
            if isinstance(mark, Names) and isinstance(value, str) and ":" in value:
                return changed(key, mark.kind(part=value), field).part
        try:
            return change(value, words_of(field)) if isinstance(value, Choice) else value
        except PartError:
            raise
        except InputError as error:
            raise InputError(f"{key}: {error}") from None

    fields = type(settings).model_fields
    values = {name: changed(prefix + name, value, fields[name]) for name, value in settings}
    return settings.model_copy(update=values)
