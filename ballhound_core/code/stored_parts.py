"""Copies of users' code, as a run, a sweep or a saved brain keeps them: in `parts-<digest>/`."""

import linecache
import sys
from pathlib import Path

from ballhound_core.code.choice import SESSION, Choice, choices, map_choices
from ballhound_core.code.importer import originals
from ballhound_core.code.sources import Sources
from ballhound_core.code.trust import remember_as_own, require_trust, trusting
from ballhound_core.errors import InputError
from ballhound_core.settings import Settings
from ballhound_core.storage.files import write_files


def relocate_parts[Chosen: Settings](settings: Chosen, folder: Path) -> Chosen:
    """Settings that look for their parts' copies in that folder."""

    def moved(choice: Choice, _: object) -> Choice:
        sources = choice.sources()
        return choice.moved(folder / sources.folder_name / sources.main) if sources else choice

    return map_choices(settings, moved)


def store_parts[Chosen: Settings](settings: Chosen, folder: Path) -> Chosen:
    def store(choice: Choice, _: object) -> Choice:
        if choice.home and not choice.needs_trust:  # a cell, which is kept for the record only
            file = choice.load({})._where.rpartition(":")[0]  # type: ignore[attr-defined]
            text = "".join(linecache.getlines(file, vars(sys.modules[SESSION])))
            write_files(folder / "parts-of-a-session", {f"{choice.class_name}.py": text.encode()})
        elif sources := choice.sources():
            copy = write_files(folder / sources.folder_name, sources.files)
            for extra in Sources.read(copy / sources.main).files.keys() - sources.files.keys():
                raise InputError(f"{copy / extra} is no file of {sources}: choose another folder")
            if not sources.is_stored:
                remember_as_own(sources.digest)
                originals[sources.digest] = sources.root
            return choice.moved(copy / sources.main)
        elif choice.home:
            remember_as_own(choice.digest())
        return choice

    return map_choices(settings, store)


def open_parts[Chosen: Settings](settings: Chosen, folder: Path, trusted: bool) -> Chosen:
    """Stored settings may name no file but the copies in the folder. None of it is run here."""

    def opened(choice: Choice, _: object) -> Choice:
        if not choice.needs_trust:
            return choice
        choice = choice.located(folder)
        sources = choice.sources()
        if not sources and choice.may_be_installed:
            require_trust(choice.digest(), choice)
        elif not (sources and sources.is_stored and sources.root.is_relative_to(folder.resolve())):
            raise InputError(f"the part {choice.part} lies outside {folder}")
        elif trusted:
            require_trust(sources.digest, sources)
        return choice

    with trusting(trusted):
        return map_choices(settings, opened)


def digests(settings: Settings) -> dict[str, Choice]:
    """Of all the code that they name and Ballhound does not bring."""
    return {c.digest(): c for c in choices(settings) if c.needs_trust}
