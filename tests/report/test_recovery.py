from ballhound import load_config, train
from ballhound.report.contents import plates
from ballhound.report.numbers import figure_csv
from ballhound.report.recovery import measure_recovery
from ballhound.report.study import Study


def test_the_report_shows_the_walk_before_an_injury_just_after_and_once_recovered(tmp_path):
    """In this life the lame leg ends up lifted. In others it is dragged."""
    config = load_config("injury", ["steps=9000", "world.change.step=1000", "seed=2"])
    shown = Study(train(config, tmp_path), "lame", 0)
    found = measure_recovery(shown.run, shown.lived)
    before, (first, *_, last) = found.before, found.after
    assert first.speed < 0.5 < 0.8 < last.speed
    assert before.speed > 1.3
    assert found.since[[0, -1]].tolist() == [0, 8000]
    assert last.stance[:, 0].mean() < 0.4 < before.stance[:, 0].mean()
    [figure] = [plate.figure for plate in plates([shown]) if plate.title == "Recovery"]
    assert all(moment in figure_csv(figure) for moment in ("Before", "Just after", "40 s after"))
