"""Import a user's files from the bytes that were read, apart from any modules of the same names."""

import builtins
import linecache
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from ballhound_core.code.sources import Sources
from ballhound_core.code.trust import require_trust
from ballhound_core.errors import PACKAGES, InputError, blaming
from ballhound_core.storage.files import scratch_folder, write_files

LOCK = threading.RLock()  # over what users' code shares with the whole process

originals: dict[str, Path] = {}  # by digest, the root that messages name in place of a copy's
_shared: dict[tuple[Path, str], Importer] = {}


def run(sources: Sources) -> ModuleType:
    """Its main module, imported once."""
    if (key := (sources.root, sources.digest)) not in _shared:
        _shared[key] = Importer(sources)
    return _shared[key].load(sources.main)


class Importer:
    def __init__(self, sources: Sources) -> None:
        self._code = {name: text for name, text in sources.files.items() if name.endswith(".py")}
        self._tops = {name.partition("/")[0].removesuffix(".py") for name in self._code}
        self._modules: dict[str, ModuleType] = {}
        self._folder = self._shown = sources.root
        if clash := self._tops.intersection(PACKAGES):
            raise InputError(f"{sources}: Ballhound has a {clash.pop()}: rename it")
        if sources.is_stored:  # beside itself it finds just what was trusted, and changes no run
            require_trust(sources.digest, sources)
            self._folder = write_files(scratch_folder(), sources.files)
            self._shown = originals.get(sources.digest, sources.root)

    def load(self, file: str) -> ModuleType:
        name = file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        with self.active(), blaming(str(self._shown / file)):
            return import_module(name)

    @contextmanager
    def active(self) -> Iterator[None]:
        """Within, its modules are the ones that their names import."""
        with LOCK:
            if self in sys.meta_path:
                yield
                return
            hidden = self._take_modules()
            sys.modules.update(self._modules)
            sys.meta_path.insert(0, self)
            try:
                yield
            finally:
                sys.meta_path.remove(self)
                self._modules.update(self._take_modules())
                sys.modules.update(hidden)

    def owns(self, module: str) -> bool:
        return module.partition(".")[0] in self._tops

    def _take_modules(self) -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in [*sys.modules] if self.owns(name)}

    def _import(self, name: str, *where: Any, **named: Any) -> ModuleType:
        """The `import` statement of its code, which may stand in a function that runs later."""
        if not self.owns(name) and not any(where[3:]):  # the level
            return __import__(name, *where, **named)
        with self.active():
            return __import__(name, *where, **named)

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        stem, loader = name.replace(".", "/"), self
        if f"{stem}.py" in self._code:
            return ModuleSpec(name, loader, origin=f"{stem}.py")  # type: ignore[arg-type]
        if any(file.startswith(f"{stem}/") for file in self._code):
            return ModuleSpec(name, loader, origin=f"{stem}/__init__.py", is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        name = module.__spec__.origin
        file, text = str(self._shown / name), decode_source(self._code.get(name, b""))
        module.__file__ = str(self._folder / name)
        module.__builtins__ = vars(builtins) | {"__import__": self._import}
        linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
        exec(compile(text, file, "exec"), vars(module))
