"""Watch a run: in a window, in a browser, or as a video."""

SLOWEST, FASTEST = 1 / 16, 64.0  # times true speed
