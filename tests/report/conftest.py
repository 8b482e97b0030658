import base64
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

import ballhound
from ballhound.report.study import Study

RARELY = {"world.shove_every": 10}
SHOVED = (
    "steps=21000",
    "world.start_distance=0.6",
    "world.shove_speed=5",
    "brain.motor.resting_speed=-1",
    "brain.motor.min_speed=0.06",
    "brain.learn=false",
    "run.checkpoint_every=1700",
    "run.keep=3",
)


class Page(HTMLParser):
    """A page's tags, its tables' rows by label, its paragraphs, and the texts in each figure."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.cells, self.notes, self.figures = [], [], [], {}
        self.into = None
        self.feed(html)
        self.rows = {row[0]: row[1:] for row in reversed(self.cells)}

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.append((tag, attributes))
        if tag == "tr":
            self.cells.append([])
        if tag in ("th", "td", "p"):
            self.into = self.notes if tag == "p" else self.cells[-1]
            self.into.append("")
        if tag == "img":
            svg = ElementTree.fromstring(base64.b64decode(attributes["src"].partition(",")[2]))
            texts = self.figures.setdefault(attributes["alt"], [])
            texts += [text.text for text in svg.iterfind(".//{*}text")]

    def handle_endtag(self, tag):
        self.into = None

    def handle_data(self, data):
        if self.into is not None:
            self.into[-1] += data


@pytest.fixture(scope="session")
def parse():
    return lambda path: Page(path.read_text(encoding="utf-8"))


@pytest.fixture(scope="session")
def train(tmp_path_factory):
    def train(name, *overrides, preset="ball", constants=()):
        config = ballhound.load_config(preset, overrides).merged(dict(constants))
        return ballhound.train(config, tmp_path_factory.mktemp("report") / name)

    return train


@pytest.fixture(scope="session")
def shoved(train):
    """A life with falls and long streaks, in several parts."""
    return train("shoved", *SHOVED, constants=RARELY)


@pytest.fixture(scope="session")
def thinned(train):
    """The same life, with less of it logged."""
    return train("thinned", *SHOVED, "run.log_every=7", constants=RARELY)


@pytest.fixture(scope="session")
def learned(train):
    return Study(train("learned", "steps=100000"), "learned", 0)
