"""A user's Python file with its helpers and data files: found, read and identified."""

import ast
import glob
import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Self

from ballhound_core.errors import PACKAGES, InputError, blaming

MAX_BYTES, MAX_FILES = 16 * 2**20, 2000

STORED = re.compile(r"parts-[0-9a-f]{32}")
WORLDS = ".worlds"  # in a sweep's folder; each run's own files are hard links to these
FILE_NAME = re.compile(r"[^\0\n]*\.\w+")
ENTRY_POINT = re.compile(r"([\w.]+):[\w./-]+")


@dataclass(frozen=True)
class Sources:
    root: Path  # the folder from which its imports start
    main: str
    files: dict[str, bytes]  # by their paths below the root

    @classmethod
    def read(cls, file: Path, texts: Iterable[str] = ()) -> Self:
        """Runs nothing. Data files are those that `texts` name, or strings in the code."""
        if not os.path.isfile(file):  # noqa: PTH113
            raise InputError(f"{file}: no such file")
        copy = next((folder for folder in file.parents if STORED.fullmatch(folder.name)), None)
        root = copy or next(f for f in file.parents if not (f / "__init__.py").is_file())
        sources = cls(root, file.relative_to(root).as_posix(), {})
        if copy:
            sources._require([file, *_matching(root, "**")])
            return sources
        waiting, named = [sources.main], {(file.parent, text) for text in texts}
        while waiting:
            if (name := waiting.pop()) not in sources.files and (root / name).is_file():
                sources._require([root / name])
                with blaming(str(root / name)):
                    tree = ast.parse(sources.files[name], root / name)
                waiting += _imported(name, tree)
                named |= {((root / name).parent, text) for text in _strings(tree)}
        if any(b"__file__" in code for code in sources.files.values()):  # its only way to a copy
            for folder, text in sorted(named):
                # A string may be no file's name at all, so what is too large is only left out.
                sources._add(_named_files(root, folder, text))
        return sources

    def _add(self, paths: Iterable[Path]) -> bool:
        """All of them, if they fit."""
        new = {
            path.relative_to(self.root).as_posix(): path for path in islice(paths, MAX_FILES + 1)
        }
        sizes = {name: len(text) for name, text in self.files.items()}
        sizes |= {name: path.stat().st_size for name, path in new.items()}
        if fits := len(sizes) <= MAX_FILES and sum(sizes.values()) <= MAX_BYTES:
            self.files.update({n: p.read_bytes() for n, p in new.items() if n not in self.files})
        return fits

    def _require(self, paths: Iterable[Path]) -> None:
        if not self._add(paths):
            raise InputError(f"{self} and its helpers pass the limit of 16 MiB or 2,000 files")

    def __str__(self) -> str:
        return str(self.root / self.main)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr(sorted(self.files.items())).encode()).hexdigest()[:32]

    @property
    def is_stored(self) -> bool:
        return is_stored(self.root / self.main)

    @property
    def folder_name(self) -> str:
        return self.root.name if STORED.fullmatch(self.root.name) else f"parts-{self.digest}"


def is_stored(file: Path) -> bool:
    """Whether it came with a run, a sweep or a saved brain, and so may be anyone's."""
    return any(
        STORED.fullmatch(folder.name)
        or folder.name == WORLDS
        or all(os.path.isfile(folder / name) for name in ("run.json", "config.yaml"))  # noqa: PTH113
        for folder in file.parents
    )


def _matching(root: Path, pattern: str) -> Iterator[Path]:
    """With no hidden files, which tools leave anywhere."""
    names = glob.iglob(pattern, root_dir=root, recursive=True)  # noqa: PTH207
    return (root / name for name in names if (root / name).is_file() and "__pycache__" not in name)


def _named_files(root: Path, folder: Path, text: str) -> Iterator[Path]:
    """The files that a name or pattern such as `*.csv` matches, or all in a folder of that name."""
    path = Path(os.path.normpath(folder / text.lstrip("/")))  # as in dirname(__file__) + "/a.csv"
    if path != folder and root in path.parents and not folder.is_relative_to(path):
        name = path.relative_to(root).as_posix()
        if "/." not in f"/{name}" and len(name) < 200:
            if os.path.isdir(path):  # noqa: PTH112
                yield from _matching(root, f"{glob.escape(name)}/**")
            elif os.path.isfile(path):  # noqa: PTH113
                yield path
            elif FILE_NAME.fullmatch(name):
                yield from _matching(root, name)


def _strings(tree: ast.AST) -> Iterator[str]:
    """With a wildcard for each field of an f-string."""
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            yield re.sub(r"\*+", "*", "".join(_text(piece) or "*" for piece in node.values))
        elif text := _text(node):
            yield text


def _text(node: ast.AST) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def _imported(file: str, tree: ast.AST) -> Iterator[str]:
    """The paths below the root at which this file's imports, or its packages, could lie."""
    package = PurePosixPath(file).parent.parts
    wanted = [package]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            wanted += [(*alias.name.split("."),) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            base += (*node.module.split("."),) if node.module else ()
            wanted += [(*base, alias.name) for alias in node.names]
        elif entry := ENTRY_POINT.fullmatch((_text(node) or "")[:200]):
            wanted.append((*filter(None, entry[1].split(".")),))
    for names in wanted:
        if names and names[0] not in PACKAGES:
            for stem in ("/".join(names[: end + 1]) for end in range(len(names))):
                yield from (f"{stem}.py", f"{stem}/__init__.py")
