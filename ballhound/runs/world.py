"""Model files as a run stores them: each one flat XML file, beside the meshes and pictures it uses.

Every stored file is named by a digest of its contents. So a name says which world it is, an edit
shows, and runs can share a file.
"""

import hashlib
import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from operator import attrgetter
from pathlib import Path
from xml.etree import ElementTree

from ballhound.config import Config
from ballhound.config.lookup import MODEL_FILES
from ballhound_core.code.stored_parts import relocate_parts, store_parts
from ballhound_core.errors import InputError
from ballhound_core.storage.files import make_folder, replacing

STORED_NAME = re.compile(r"[0-9a-f]{24}(\.\w+)?")
FOLDERS = ("meshdir", "texturedir", "assetdir")


def model_files(config: Config) -> dict[str, Path]:
    return {key: path for key in MODEL_FILES if (path := attrgetter(key)(config))}


def pack(config: Config, folder: Path) -> Config:
    """The same settings, with each model file in the stored form. New ones go in `folder`."""
    files = model_files(config).items()
    return config.changed(
        {key: _pack(key, path, folder) for key, path in files if not _is_stored(path)}
    )


def share(config: Config, folder: Path) -> Config:
    """The same for packed settings, with all their files in `folder`, as hard links if it may."""
    for model in model_files(config).values():
        make_folder(folder)
        for source in _checked_files(model):
            if not (target := folder / source.name).exists():
                try:
                    os.link(source, target)
                except OSError:
                    with source.open("rb") as contents, replacing(target) as file:
                        shutil.copyfileobj(contents, file)
    return relocated(store_parts(config, folder), folder)


def relocated(config: Config, folder: Path) -> Config:
    """Settings that look for their stored files in another folder, which stays as it is given."""
    tree = config.model_dump()
    for key, path in model_files(config).items():
        section, name = key.split(".")
        tree[section][name] = folder / path.name
    return relocate_parts(config.model_validate(tree), folder)


def check(config: Config, folder: Path) -> None:
    """Refuse a world that is not whole, not as it was stored, or not all inside the folder."""
    for key, model in model_files(config).items():
        if model.parent != folder:
            raise InputError(f"{key} leads outside {folder}")
        _checked_files(model)


def _pack(key: str, path: Path, folder: Path) -> Path:
    import mujoco

    from worlds.mjcf import keep_everything, read_spec

    make_folder(folder)
    spec = read_spec(path.absolute())
    if key == "world.scenery":
        keep_everything(spec)
    spec.compile()
    with tempfile.TemporaryDirectory() as scratch:
        bundle = str(Path(scratch, "model.mjz"))
        try:
            spec.compiler.savecompiled = False  # as written, with every number exact
            spec.encode(bundle)
        except (
            ValueError,
            mujoco.FatalError,
        ):  # an attached model has rules of its own
            spec.compiler.savecompiled = spec.compiler.saveinertial = True
            spec.encode(bundle, spec.compile())
        with zipfile.ZipFile(bundle) as archive:
            return _store(_flattened(archive.read, folder), ".xml", folder)


def _flattened(read: Callable[[str], bytes], folder: Path) -> bytes:
    """An archive's model, naming its assets as they are now stored in the folder."""
    model = ElementTree.fromstring(read("model.xml"))
    inside = {name: c.attrib.pop(name, "") for c in model.iter("compiler") for name in FOLDERS}
    for element, attribute in _references(model):
        where = inside.get("texturedir" if element.tag == "texture" else "meshdir", "")
        name = Path(where, element.attrib[attribute])
        element.set(attribute, _store(read(name.as_posix()), name.suffix, folder).name)
    return ElementTree.tostring(model)


def _references(model: ElementTree.Element) -> Iterator[tuple[ElementTree.Element, str]]:
    return ((e, name) for e in model.iter() for name in e.attrib if name.startswith("file"))


def _store(contents: bytes, suffix: str, folder: Path) -> Path:
    path = folder / (_digest(contents) + suffix.lower())
    if not _is_stored(path):
        with replacing(path) as file:
            file.write(contents)
    return path


def _digest(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()[:24]


def _is_stored(path: Path) -> bool:
    plain = STORED_NAME.fullmatch(path.name) and path.is_file() and not path.is_symlink()
    return bool(plain) and _digest(path.read_bytes()) == path.stem


def _checked_files(model: Path) -> list[Path]:
    """A stored model's assets, and then itself."""
    _require_stored(model)
    try:
        tree = ElementTree.parse(model).getroot()
    except ElementTree.ParseError:
        raise InputError(f"{model} is not a model") from None
    names = {element.attrib[attribute] for element, attribute in _references(tree)}
    redirected = any(name in element.attrib for element in tree.iter() for name in FOLDERS)
    nested = any(element.tag in ("include", "model") for element in tree.iter())
    if redirected or nested or not all(map(STORED_NAME.fullmatch, names)):
        raise InputError(f"{model} leads outside {model.parent}")
    return [*(_require_stored(model.with_name(name)) for name in sorted(names)), model]


def _require_stored(path: Path) -> Path:
    if not _is_stored(path):
        raise InputError(f"{path}, a part of the stored world, is missing or has been changed")
    return path
