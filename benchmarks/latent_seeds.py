"""Print the table in docs/latent.md: which objectives collapse, and what the readout recovers."""

from statistics import median

import click

from ballhound.latent.experiment import Experiment
from ballhound.latent.result import Result
from ballhound.latent.settings import ExperimentSettings

COLUMNS = {
    "L": lambda r: r.losses.L,
    "Greatest spread": lambda r: max(r.label_readout.spread),
    "Position explained": lambda r: r.label_readout.explained,
    "Pixels explained": lambda r: r.pixel_readout.explained,
    "Next ÷ keep error": lambda r: r.label_readout.next_error / r.label_readout.keep_error,
}


def compare(seed: int, distractors: bool) -> list[Result]:
    experiment = Experiment(ExperimentSettings(seed=seed, distractors=distractors))
    experiment.train()
    return experiment.results()


def summary(name: str, values: list[float]) -> str:
    style = ".1e" if name == "L" else "z.2f"
    return f"{median(values):{style}} ({min(values):{style}} to {max(values):{style}})"


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|")


@click.command(help=__doc__)
@click.option("--seeds", default=10, type=click.IntRange(min=1))
def main(seeds: int) -> None:
    row("Distractors", "Objective", "Collapsed", *COLUMNS)
    row(*["---"] * (3 + len(COLUMNS)))
    for distractors in (False, True):
        for results in zip(*(compare(seed, distractors) for seed in range(seeds)), strict=True):
            collapsed = sum(result.label_readout.collapsed for result in results)
            cells = [summary(name, list(map(value, results))) for name, value in COLUMNS.items()]
            row(
                "yes" if distractors else "no", results[0].objective, f"{collapsed}/{seeds}", *cells
            )


if __name__ == "__main__":
    main()
