"""The errors that Ballhound raises on purpose."""


class BallhoundError(Exception):
    """A fault that one message explains. The command line prints it without a traceback."""

    exit_status = 1


class InputError(BallhoundError, ValueError):
    """The user's mistake: a bad setting, file or argument."""

    exit_status = 2
