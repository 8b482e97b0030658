"""A sweep's page: what it found and what failed, its figures, and its tables."""

from collections.abc import Sequence
from pathlib import Path

from ballhound.report import learning, page
from ballhound.report.contents import introduction, settings
from ballhound.report.meanings import meanings
from ballhound.report.style import Sheet, shortened, styled
from ballhound.runs.headline import Headline
from ballhound.sweep.plan import Job
from ballhound.sweep.statistics import Measure, Results, Summaries
from ballhound.sweep.tables import text_table

MAX_DRAWN = 24  # arms; the tables and CSV files hold them all
BRIEF = 6  # arms, and twice as many paragraphs, up to which the head of the page tells of stages
SEEDS = "A dot for each seed, and a bar at their median, with its 95% interval from six seeds up."
BANDS = (
    " A line is the median of an arm's seeds, while half of them last. Its band, for up to "
    f"{learning.MOST_BANDS} arms, is a 95% interval, or with under six seeds their range."
)
ARMS = (
    "Each arm is a variant, which lives once with each seed. Figures are medians over seeds. A "
    "paired difference is an arm less the first arm in the same task, seed by seed."
)


@styled()
def write_page(
    path: Path,
    title: str,
    jobs: Sequence[Job],
    results: Results,
    summaries: Summaries,
    failed: Sequence[tuple[Job, str]],
    figures: Path | None = None,
) -> None:
    arms = [*results][:MAX_DRAWN]
    names = dict(zip(arms, shortened(arms), strict=True))
    series = [learning.Series(names[arm], i, results[arm]) for i, arm in enumerate(arms)]
    plates = [
        page.Plate("Learning curves", learning.curves(series), learning.CURVES + BANDS),
        page.Plate("Stages", learning.stages(series), f"The mean over each stage. {SEEDS}"),
    ]
    lead, tables = [introduction(jobs[0].config), ARMS], []
    about = meanings(life for lives in results.values() for life in lives.values())
    for measure, found in summaries.items():
        headings, rows = text_table(measure, found)
        rows += [[arm, "0", "failed", "–", "–"] for arm, lives in results.items() if not lives]
        better = f"{measure.better} is better.".capitalize() if measure.better else ""
        lived = "Over the life, while learning." * (measure.group in ("lifetime", "world_model"))
        caption = about.get(measure.label, lived).replace(better, "") + f" {better}"
        tables.append(page.Table(measure.label, ["Arm", *headings[1:]], [rows], caption))
        if measure.headline and measure.group in ("frozen", "lifetime"):
            sheet = _seeds(measure, summaries, arms, series)
            plates.append(page.Plate(f"{measure.label} by seed", sheet, SEEDS))
        brief = max(len(found), len(lead) / 2) <= BRIEF or measure.group == "frozen"
        if measure.headline and measure.group != "lifetime" and brief and len(found) <= MAX_DRAWN:
            medians = (f"{arm} {each.estimate.text(measure.form)}" for arm, each in found.items())
            lead.append(f"{measure.label}, where {better.lower()[:-1]}: {'; '.join(medians)}.")
    configs = {job.arm: job.config.model_copy(update={"seed": 0}) for job in jobs}
    tables += settings({names[arm]: configs[arm] for arm in arms})
    notes = _failures(results, failed)
    if jobs[0].frozen:
        notes.append(f"The frozen trials alone had {', '.join(jobs[0].frozen)}.")
    if len(results) > MAX_DRAWN:
        notes.append(f"Only the first {MAX_DRAWN} of the {len(results)} arms are drawn.")
    plates = [plate for plate in plates if plate.figure.axes]
    page.write_page(path, title, tables, plates, notes, lead, above=len(plates))
    if figures:
        page.save_figures(figures, plates)


def _failures(results: Results, failed: Sequence[tuple[Job, str]]) -> list[str]:
    seeds: dict[tuple[str, str], list[int]] = {}
    for job, reason in failed:
        key = job.arm, reason.replace(str(job.path), "its folder")
        seeds.setdefault(key, []).append(job.config.seed)
    return [
        f"Arm {arm} failed with seed {', '.join(map(str, sorted(found)))}, which leaves it "
        f"{len(results[arm])} in the figures: {reason}"
        for (arm, reason), found in seeds.items()
    ]


def _seeds(
    measure: Measure, summaries: Summaries, arms: list[str], series: list[learning.Series]
) -> Sheet:
    sheet = Sheet()
    for life, group in learning.by_task(series):
        if (headline := Headline(**life["headline"])).name == measure.key:
            found = ((each, summaries[measure].get(arms[each.number])) for each in group)
            rows = [learning.Row(s.name, s.number, x.values, x.estimate) for s, x in found if x]
            if rows:
                learning.strip(sheet, life["task"], headline, rows, "seeds")
    return sheet
