"""The results table, as text that the terminal and the report share."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ballhound.runs.headline import NEAR_FRACTION, RETURN, Headline, form_of

TRIALS = 20  # frozen, unless asked otherwise

# For each group of an evaluation: a row's label, and how it shows the group's figures.
ROWS = {
    "lifetime": {
        "Steps": "{steps:,}",
        "Dreamt steps": "{dreamt_steps:,}",
        "Mean return": "{mean_return:,.1f}",
        "Least distance": "{min_distance:.2f} m",
        "Samples near (< 1 m)": "{near_frames:,} ({near_fraction:.1%})",
        "Longest streak": "{longest_streak:,} samples",
        "Streaks over 100 samples": "{streaks_over_100:,}",
        "Touches": "{touches:,}",
        "Falls": "{falls:,}",
        "Unstable steps": "{unstable:,}",
    },
    "frozen": {
        "Frozen trials": "{trials:,}",
        "Frozen return": "{mean_return:,.1f}",
        "The worst trial's": "{worst_return:,.1f}",
        "Frozen near": "{near_fraction:.1%}",
        "Frozen trials that got near": "{reach_rate:.0%}",
        "Frozen time to the ball": "{time_to_ball:.1f} s",
        "Frozen touches in a trial": "{touches:.1f}",
        "Frozen falls": "{falls:,}",
        "Behaviour": "{behaviour}",
    },
    "network": {
        "Mean firing rate": "{rate:.1f} Hz",
        "Hidden neurons grown": "{grown:,}",
        "Silent neurons": "{silent:.0%}",
        "Weights at their bounds": "{saturated:.0%}",
        "Spikes a second (dreamt)": "{spikes:,.0f} ({dreaming_spikes:,.0f})",
        "Synaptic operations a second, acting": "{synaptic_operations:,.0f}",
        "The same, learning": "{learning_operations:,.0f}",
        "The same, dreaming": "{dreaming_operations:,.0f}",
    },
    "vision": {
        "Code's spread (widest), covariance": "{spread:.2f}, {covariance:.2g}",
        "Ball's place read from the code": "{place_explained:.0%}",
    },
    "world_model": {
        "World-model error (copy's)": "{error:.2f} ({copy_error:.2f})",
        "World-model frames, best dim": "{population}, {best_dim}",
    },
}


def result_rows(evaluations: Sequence[Mapping[str, Any]]) -> list[list[list[str]]]:
    """Sections of rows: a label, and a cell for each run. Rows that never apply are left out."""
    sections = []
    for group, rows in ROWS.items():
        if group == "frozen":
            own = task_figures(evaluations).items()
            rows = rows | {label("Frozen", n, unit): _shown(n, unit) for n, (unit, _) in own}
        if group == "lifetime":
            heads = (h for h in headlines(evaluations) if h not in (NEAR_FRACTION, RETURN))
            rows = rows | {label("Mean", h.name, h.unit): _shown(h.name, h.unit) for h in heads}
        cells = {
            title: [_cell(form, figures.get(group) or {}) for figures in evaluations]
            for title, form in rows.items()
        }
        for i, figures in enumerate(evaluations if "Behaviour" in cells else ()):
            if headlines([figures]) not in ([], [NEAR_FRACTION]):  # staying near is not its aim
                cells["Behaviour"][i] = "–"
        if shown := [[title, *row] for title, row in cells.items() if set(row) != {"–"}]:
            sections.append(shown)
    staged = [stage_figures(figures) for figures in evaluations]
    units = {name: unit for name, (unit, _) in episode_figures(evaluations).items()}
    by_stage = [
        [label(f"{stage}:", name, unit)]
        + [_cell(_shown(name, unit), own.get(stage, {})) for own in staged]
        for stage in dict.fromkeys(stage for own in staged for stage in own)
        for name, unit in units.items()
    ]
    return sections + [by_stage] * bool(by_stage)


def stage_figures(figures: Mapping[str, Any]) -> dict[str, dict[str, float | None]]:
    """The means over each stage's episodes, by the stage's name."""
    return {
        stage["name"]: stage["means"] | {RETURN.name: stage["means"][RETURN.column]}
        for stage in figures.get("stages", ())
    }


def episode_figures(evaluations: Sequence[Mapping[str, Any]]) -> dict[str, tuple[str, str | None]]:
    """As `task_figures`, for the headlines and the other metrics that stages have."""
    means = {name for f in evaluations for own in stage_figures(f).values() for name in own}
    found = {h.name: (h.unit, h.better) for h in headlines(evaluations)} | task_figures(evaluations)
    return {name: declared for name, declared in found.items() if name in means}


def task_figures(evaluations: Iterable[Mapping[str, Any]]) -> dict[str, tuple[str, str | None]]:
    """The figures that a task measures for itself, each with its unit and which way is better.

    Those two are left blank unless all the runs that have the figure declare the same.
    """
    known = {"unstable", *re.findall(r"\{(\w+)", " ".join(ROWS["frozen"].values()))}
    found: dict[str, tuple[str, str | None]] = {}
    for figures in evaluations:
        for name in figures.get("frozen", ()):
            metric = figures.get("metrics", {}).get(name, {})
            declared = metric.get("unit", ""), metric.get("better")
            found[name] = declared if found.get(name, declared) == declared else ("", None)
    return {name: found[name] for name in found if name not in known and name.isidentifier()}


def headlines(evaluations: Iterable[Mapping[str, Any]]) -> list[Headline]:
    """Each one once, in order."""
    found = (Headline(**figures["headline"]) for figures in evaluations if "headline" in figures)
    return [*dict.fromkeys(found)]


def label(when: str, figure: str, unit: str) -> str:
    return f"{when} {figure.replace('_', ' ')}" + f" ({unit})" * (unit not in ("", "%"))


def _shown(figure: str, unit: str) -> str:
    return f"{{{figure}:{form_of(unit)}}}"


def _cell(form: str, figures: Mapping[str, Any]) -> str:
    try:
        return form.format_map({name: v for name, v in figures.items() if v is not None})
    except KeyError:
        return "–"
