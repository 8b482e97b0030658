"""Results side by side in the terminal."""

from collections.abc import Callable, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from ballhound.latent.result import Result

Row = Callable[[Result], str | float | None]

COLUMNS = 3  # more would not fit 80 characters
SECTIONS: dict[str, dict[str, Row]] = {
    "Training": {
        "updates": lambda r: str(r.updates),
        "L, next code": lambda r: r.losses.L,
        "V, shortfall of spread": lambda r: r.losses.V,
        "C, covariance²": lambda r: r.losses.C,
        "R, reconstruction": lambda r: r.losses.R,
        "least spread": lambda r: min(r.label_readout.spread),
        "greatest spread": lambda r: max(r.label_readout.spread),
        "collapsed": lambda r: "yes" if r.label_readout.collapsed else "no",
    },
    "Development error": {
        "{label}, read from code": lambda r: r.label_readout.error,
        "  training mean": lambda r: r.label_readout.mean_error,
        "next {label}, predicted": lambda r: r.label_readout.next_error,
        "  keeping the code": lambda r: r.label_readout.keep_error,
        "pixels, read from code": lambda r: r.pixel_readout.error,
        "  training-mean image": lambda r: r.pixel_readout.mean_error,
        "pixels, neural decoder": lambda r: r.decoder_error,
    },
}


def tables(results: Sequence[Result]) -> list[Table]:
    starts = range(0, len(results), COLUMNS)
    return [_table(dict(enumerate(results[i : i + COLUMNS], i + 1))) for i in starts]


def _table(numbered: dict[int, Result]) -> Table:
    results = numbered.values()
    label = "/".join(sorted({result.label_name for result in results}))
    caption = Text("\n".join(_captions(numbered)))  # a note is text, never markup
    grid = Table("", box=box.SIMPLE_HEAD, caption=caption, caption_justify="left", pad_edge=False)
    for number, result in numbered.items():
        grid.add_column(f"{number} {result.objective}", justify="right", overflow="fold")
    for heading, rows in SECTIONS.items():
        grid.add_row(heading, style="bold")
        for name, row in rows.items():
            grid.add_row(name.format(label=label), *(_cell(row(result)) for result in results))
        grid.add_section()
    return grid


def _cell(value: str | float | None) -> str:
    if value is None:
        return "inactive"
    return value if isinstance(value, str) else f"{value:.3g}"


def _captions(numbered: dict[int, Result]) -> list[str]:
    """A line for each group of columns that share their data and note."""
    columns: dict[str, list[str]] = {}
    for number, result in numbered.items():
        pairs = f"{result.training_pairs} training and {len(result.codes)} development pairs"
        line = f"{result.description}; {pairs}. {result.note}".strip()
        columns.setdefault(line, []).append(str(number))
    return [f"{', '.join(numbers)}: {line}" for line, numbers in columns.items()]
