"""Options that several commands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)

overrides_option = click.option(
    "--set", "overrides", metavar="KEY=VALUE", multiple=True, help="Change a setting. Repeatable."
)
trust_option = click.option(
    "--trust", is_flag=True, help="Run the code that someone else's run or brain brings."
)
world_option = click.option(
    "--world", metavar="CONFIG", help="The world for a saved brain.  [default: ball]"
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 1024), metavar="N", help="At once.  [default: one a core]"
)
figures_option = click.option(
    "--figures",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Also save each figure here: as vectors, as a PNG, and its numbers as CSV.",
)
