"""One self-contained HTML page of tables and figures, and the figures as files."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
from matplotlib.figure import Figure

from ballhound.report.numbers import figure_csv
from ballhound.report.style import drawable, styled
from ballhound_core.storage.files import make_folder, replacing, write_text

UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


@dataclass(frozen=True)
class Table:
    title: str
    headings: Sequence[str]
    sections: Sequence[Sequence[Sequence[str]]]  # of rows, as for `print_table`
    caption: str = ""


@dataclass(frozen=True)
class Plate:
    title: str
    figure: Figure
    caption: str = ""

    @property
    def name(self) -> str:
        """Of its file, and of its anchor in the page."""
        return self.title.lower().replace(" ", "-")


Contents = tuple[list[Table], list[Plate], list[str]]  # the last are notes


def write_page(
    path: Path,
    title: str,
    tables: Sequence[Table],
    plates: Sequence[Plate],
    notes: Sequence[str] = (),
) -> None:
    """Every text is plain, and is escaped here."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ballhound.report", "."),
        autoescape=True,
        trim_blocks=True,
        finalize=lambda value: drawable(str(value)),
    )
    images = [(plate, base64.b64encode(_drawn(plate.figure, "svg")).decode()) for plate in plates]
    template = environment.get_template("page.html.j2")
    write_text(path, template.render(title=title, notes=notes, tables=tables, images=images))


def save_figures(folder: Path, plates: Sequence[Plate], suffix: str = "svg") -> None:
    """Each as `svg` or `pdf`, as a PNG, and as the CSV of its numbers."""
    make_folder(folder)
    for plate in plates:
        for kind in (suffix, "png"):
            with replacing(folder / f"{plate.name}.{kind}") as file:
                file.write(_drawn(plate.figure, kind))
        write_text(folder / f"{plate.name}.csv", figure_csv(plate.figure))


@styled()
def _drawn(figure: Figure, suffix: str) -> bytes:
    if layout := figure.get_layout_engine():  # once for all formats, and with no trial drawing
        layout.execute(figure)
        figure.set_layout_engine(None)
    file = io.BytesIO()
    figure.savefig(file, format=suffix, metadata=UNDATED[suffix])
    return file.getvalue()
