"""Read YAML within limits. Every scalar stays text, for the settings classes to interpret.

That avoids YAML 1.1's surprises: `1e-3` as a string, `010` as eight, `no` as false.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from ballhound_core.errors import InputError

MAX_BYTES = 256 * 1024
MAX_DEPTH = 20
MAX_VALUES = 20_000  # with aliases expanded


WHOLE = re.compile(r"[-+]?(0|[1-9][0-9]{0,99})\Z")
REAL = re.compile(r"[-+]?(?![0-9]+\Z)([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?\Z")
WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


class Bare(str):
    """Text that stood in no quotes, and so may be a number."""


def typed(value: Any) -> Any:
    """For values that no settings class interprets: bare numbers, true, false and null as such."""
    if isinstance(value, Mapping):
        return {name: typed(entry) for name, entry in value.items()}
    if isinstance(value, list | tuple):
        return [typed(entry) for entry in value]
    if not isinstance(value, Bare):
        return value
    if WHOLE.match(value):
        return int(value)
    return float(value) if REAL.match(value) else WORDS.get(value.lower(), str(value))


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.Node:
        quoted = typed(Bare(text)) != text
        return self.represent_scalar("tag:yaml.org,2002:str", str(text), "'" if quoted else None)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(Bare, _Dumper.represent_text)


def to_text(value: Any) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False)


class _Loader(yaml.BaseLoader):
    def construct_scalar(self, node: Any) -> str:
        text = str(super().construct_scalar(node))
        return text if node.style else Bare(text)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    line = key.start_mark.line + 1
                    raise InputError(f"line {line}: duplicate key {key.value!r}")
                seen.add(key.value)
        mapping = super().construct_mapping(node, deep)
        merged = mapping.pop("<<", [])
        for inherited in merged if isinstance(merged, list) else [merged]:  # the first one wins
            if not isinstance(inherited, dict):
                line = node.start_mark.line + 1
                raise InputError(f"line {line}: `<<` takes a mapping, or a list of mappings")
            mapping = inherited | mapping
        return mapping


def read_mapping(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            text = file.read(MAX_BYTES + 1)
        if len(text) > MAX_BYTES:
            raise InputError(f"larger than the limit of {MAX_BYTES // 1024} KiB")
        _check_text(text)
        _check_size(text)
        content = yaml.load(text, _Loader) or {}
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        problem = ", ".join(filter(None, (error.context, error.problem)))
        raise InputError(f"{path}: line {line}: {problem}") from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"{path}: not UTF-8 text, at byte {error.position}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected lines of `key: value`")
    return content


def _check_text(text: bytes) -> None:
    """Two accidents that YAML would pass, or blame on something else."""
    if not text.strip():
        raise InputError("the file is empty")
    for number, line in enumerate(text.splitlines(), 1):
        if "\N{NO-BREAK SPACE}".encode() in line.partition(b"#")[0]:
            raise InputError(f"line {number}: replace the no-break space with an ordinary one")


def _check_size(text: bytes) -> None:
    """Walk the events, which takes no recursion and expands no alias."""
    values = 0
    opened: list[tuple[str | None, int]] = []
    size_of: dict[str | None, int] = {}
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            size_of[anchor] = values - before
        values += size_of.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(opened) > MAX_DEPTH:
            raise InputError(f"nested deeper than the limit of {MAX_DEPTH} levels")
        if values > MAX_VALUES:
            raise InputError(f"more than the limit of {MAX_VALUES:,} values")


def parse_value(key: str, text: str) -> Any:
    """On the command line: a `[list]`, `{table: …}` or `"text"` as in YAML, or bare text."""
    if not text.startswith(("[", "{", '"', "'")):
        return Bare(text)
    try:
        _check_size(text.encode(errors="replace"))
        return yaml.load(text, _Loader)
    except yaml.YAMLError, InputError:
        raise InputError(
            f"{key}: {text!r} is not a list or a table in YAML, nor quoted text"
        ) from None


def as_text(value: Any) -> Any:
    """As it would be read back from a file."""
    return yaml.load(to_text(value), _Loader)
