"""`ballhound latent`. NumPy and the rest are imported on use, so that `--help` is instant."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from pydantic import ValidationError

from ballhound.latent.settings import MAX_CAPTURES, MAX_NOTE, ExperimentSettings
from ballhound.terminal.options import FILE
from ballhound_core.errors import InputError
from ballhound_core.settings import explain
from ballhound_core.storage.files import check_destination
from brain.latent.settings import OBJECTIVES, Objective

if TYPE_CHECKING:
    from ballhound.latent.experiment import Experiment
    from ballhound.latent.result import Result

FIGURE = Path("latent.png")


def _setting(name: str, **attributes: Any) -> Callable[[Any], Any]:
    """An option for a setting. It is None unless given: the settings class holds the default."""
    field = ExperimentSettings.model_fields[name]
    default = "" if field.default is None or field.default is False else f" [{field.default}]"
    flag = f"--{name.replace('_', '-')}"
    return click.option(flag, default=None, help=f"{field.description}{default}", **attributes)


@click.command()
@click.option("--objective", type=click.Choice(OBJECTIVES, False), help="Train only this one.")
@_setting("init", metavar="random|zero")
@_setting("updates", metavar="N")
@_setting("seed", metavar="S")
@_setting("distractors", is_flag=True)
@_setting("image_size", metavar="N")
@_setting("code_size", metavar="N")
@_setting("variance_weight", metavar="X")
@_setting("covariance_weight", metavar="X")
@_setting("probe", metavar="N")
@_setting("run", metavar="RUN", type=click.Path(resolve_path=True))
@click.option("--out", type=FILE, help=f"The figure. [{FIGURE}; none with --json]")
@click.option("--json", "as_json", is_flag=True, help="Print every exact value, as one object.")
@click.option(
    "--capture", type=FILE, help=f"Add the results to this file of {MAX_CAPTURES} at most."
)
@click.option("--note", default="", help=f"Up to {MAX_NOTE} characters to keep with the captures.")
@click.option("--load", type=FILE, help="Show this file's captures instead of training.")
@click.option("--resume", type=int, metavar="N", help="With --load: train capture N further.")
def latent(
    objective: Objective | None,
    out: Path | None,
    as_json: bool,
    capture: Path | None,
    note: str,
    load: Path | None,
    resume: int | None,
    **options: Any,
) -> None:
    """Does a low prediction error mean anything? Compare three ways to learn a code."""
    from ballhound.latent import captures

    given = {name: value for name, value in options.items() if value is not None}
    out = out or (None if as_json else FIGURE)
    if out:
        check_destination(out, ".png", ".svg", ".pdf")
    if capture:
        check_destination(capture, ".json")
    captures.check_note(note)
    if note and not capture:
        raise InputError("a note is kept with a capture: add --capture FILE")
    if load and resume is None:
        if given or objective or capture:
            raise InputError("--load shows captures as they are: add --resume N to train one")
        return _show(captures.load(load), out, as_json)

    experiment = _experiment(objective, given, load, resume)
    if capture:
        captures.check_room(capture, len(experiment.trainings))
    try:
        experiment.train()
    finally:  # after Ctrl-C too, with the last whole batch
        results = experiment.results(note)
        if capture:
            captures.add(capture, results)
            click.echo(f"Added {len(results)} capture(s) to {capture}", err=True)
        _show(results, out, as_json)


def _experiment(
    objective: Objective | None, given: dict[str, Any], load: Path | None, resume: int | None
) -> Experiment:
    from ballhound.latent import captures
    from ballhound.latent.experiment import Experiment

    if resume is None:
        return Experiment(_settings(given), [objective] if objective else OBJECTIVES)
    if load is None:
        raise InputError("--resume needs the captures: add --load FILE")
    held = captures.load(load)
    if not 1 <= resume <= len(held):
        raise InputError(f"{load} holds captures 1 to {len(held)}, not {resume}")
    result = held[resume - 1]
    if objective not in (None, result.objective):
        raise InputError(f"the capture has objective {result.objective}, not {objective}")
    return Experiment.resume(
        result, _settings(result.settings.model_dump(exclude={"updates"}) | given)
    )


def _settings(values: dict[str, Any]) -> ExperimentSettings:
    try:
        return ExperimentSettings(**values)
    except ValidationError as error:
        raise InputError(explain(error)) from None


def _show(results: list[Result], out: Path | None, as_json: bool) -> None:
    if as_json:
        exact = [_summary(result) | result.model_dump(mode="json") for result in results]
        click.echo(json.dumps(_summary(results[-1]) | {"results": exact}))
    else:
        from rich.console import Console

        from ballhound.latent.table import tables

        Console().print(*tables(results))
    if out:
        from ballhound.latent import figure

        figure.save(results, out)
        click.echo(f"Drew {out}", err=True)


def _summary(result: Result) -> dict[str, Any]:
    return {"objective": result.objective, "updates": result.updates, **vars(result.losses)}
