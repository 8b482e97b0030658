"""Options that several commands share."""

import click

overrides_option = click.option(
    "--set", "overrides", metavar="KEY=VALUE", multiple=True, help="Change a setting. Repeatable."
)
trust_option = click.option(
    "--trust", is_flag=True, help="Run the code that someone else's run or brain brings."
)
world_option = click.option(
    "--world", metavar="CONFIG", help="The world for a saved brain.  [default: ball]"
)
