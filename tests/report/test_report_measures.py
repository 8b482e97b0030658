import shutil

import numpy as np
import pytest

import ballhound
from ballhound.evaluation.trials import frozen_life
from ballhound.report import places as place_plots
from ballhound.report.curve import learning_curve
from ballhound.report.history import read_history
from ballhound.report.paths import EARLY_STEPS, early_rows, tracks
from ballhound.report.policy import BEARINGS, DISTANCES, measure_policy
from ballhound.report.stretch import STRETCH_STEPS, record_stretch
from ballhound.report.study import Study, names
from sim.simulation import Simulation
from sim.view.plan import outlines
from sim.view.scene import pose_of


def network(population):
    projections = [
        {"from": "input", "to": "own"},
        {"from": "own", "to": "motor", "rule": "perturbation"},
    ]
    return {"brain.network": {"populations": {"own": population}, "projections": projections}}


def test_the_curve_counts_every_frame_even_of_a_thinned_log(shoved, thinned):
    frames = shoved.frames(["step", "distance"])
    near, steps = frames["distance"] < 1, frames["step"]
    for run in (shoved, thinned):
        curve = learning_curve(run)
        assert len(curve.steps) == 4 and curve.steps[-1] == 21000
        windows = zip([0, *curve.steps], curve.steps, strict=False)
        assert curve.near == pytest.approx(
            [near[(a < steps) & (steps <= b)].mean() for a, b in windows]
        )
        assert curve.mean_so_far == pytest.approx([near[steps <= b].mean() for b in curve.steps])
        assert np.ptp(curve.near) > 0


def test_bins_match_the_whole_log(shoved):
    frames, history = shoved.frames(), read_history(shoved, 21000)
    for name, bins in {
        "distance": history.distance,
        "model_error": history.trends["model_error"],
    }.items():
        values = np.split(frames[name], bins.edges[1:-1] // 10)
        assert bins.mean == pytest.approx([np.nanmean(part) for part in values], rel=1e-5)
        assert bins.low.tolist() == [np.nanmin(part) for part in values]
        assert bins.high.tolist() == [np.nanmax(part) for part in values]
    assert np.isnan(history.trends["silent"].mean).all()  # the log's zeros are not measurements


def test_falls_and_long_streaks_are_marked_where_they_were(shoved):
    frames, history = shoved.frames(), read_history(shoved, 21000)
    fell = frames["step"][np.diff(frames["falls"], prepend=0) > 0]
    assert len(fell) > 0
    assert history.falls == pytest.approx(fell, abs=history.distance.width / 2)

    in_streak = np.zeros(len(frames["step"]))
    for row in np.flatnonzero(frames["streak"] > 100):
        in_streak[row + 1 - frames["streak"][row] : row + 1] = 1
    assert 0 < in_streak.mean() < 1
    expected = [part.mean() for part in np.split(in_streak, history.distance.edges[1:-1] // 10)]
    assert history.in_streak == pytest.approx(expected)


def test_a_missing_part_leaves_a_gap(shoved, tmp_path):
    run = ballhound.Run(shutil.copytree(shoved.path, tmp_path / "run"))
    first, last, path = run.log.parts()[2]
    path.unlink()
    bins = read_history(run, 21000).distance
    inside = (bins.edges[:-1] >= first - 1) & (bins.edges[1:] <= last)
    assert np.isnan(bins.mean).tolist() == inside.tolist()
    assert (
        learning_curve(run).mean_so_far.tolist() == learning_curve(shoved).mean_so_far[1:].tolist()
    )


def test_early_paths_are_those_of_the_full_log(shoved, thinned):
    frames = shoved.frames(steps=(0, EARLY_STEPS))
    found = tracks(early_rows(thinned, EARLY_STEPS), Simulation(shoved.config.task).model)
    assert len(found) == len(set(frames["episode"]))
    robot = np.concatenate([track.places["base"] for track in found])
    assert np.array_equal(robot, np.c_[frames["base_x"], frames["base_y"]])


def test_frozen_paths_are_the_trials_of_the_table(learned):
    model = learned.life.simulation.model
    places = [track.places for trial in learned.trials for track in tracks(trial.log, model)]
    near = sum((np.hypot(*(each["base"] - each["ball"]).T) < 1).sum() for each in places)
    assert len(places) == 20
    assert near / (20 * 500) == pytest.approx(learned.figures["frozen"]["near_fraction"], abs=1e-3)
    assert learned.scores.mean() == pytest.approx(learned.figures["frozen"]["near_fraction"])


@pytest.mark.parametrize(
    ("preset", "bodies"),
    [
        ("obstacles", {"ball", "wall", *(f"pillar_{i}" for i in range(5))}),
        ("two-balls", {"ball", "decoy"}),
        ("water-maze", {"", "platform"}),
    ],
)
def test_a_plan_has_the_worlds_things_where_they_stand(preset, bodies):
    world = Simulation(ballhound.load_config(preset).task)
    world.reset()
    found = outlines(world.model, pose_of(world.data))
    assert {each.body for each in found} == bodies
    for body, points, *_ in found:
        low, high = points.min(axis=0), points.max(axis=0)
        if body:
            assert (low + high) / 2 == pytest.approx(world.data.body(body).xpos[:2], abs=1e-3)
        if body == "wall":
            assert max(np.hypot(*(points - points[0]).T)) == pytest.approx(np.hypot(1.5, 0.1))


def test_a_mirrored_policy_is_drawn_by_the_true_bearing(learned):
    state = learned.run.state()
    mirrored = frozen_life(learned.config, state, {"world.mirror_vision": True})
    plain, swapped = (measure_policy(life).turn for life in (learned.life, mirrored))
    assert np.corrcoef(plain.ravel(), swapped[:, ::-1].ravel())[0, 1] > 0.9


def test_health_counts_only_the_neurons_that_have_grown(tmp_path):
    config = ballhound.load_config("ball", ["steps=1000", "world.trial_steps=10"])
    config = config.changed(network({"size": 4096, "grows": True}))
    study = Study(ballhound.train(config, tmp_path), "young", 0)
    brain, stretch = study.life.assembly, study.stretch
    assert brain.net.unborn > 2000
    room = sum(map(len, brain.anatomy.layers.values()))
    assert room - brain.net.unborn <= len(stretch.rates) < room - 2000
    plastic = sum(len(brain.projections[name].synapses.weight) for name in brain.rules)
    assert 0 < len(brain.weight_shares()) < plastic / 2


def test_the_policy_turns_to_the_ball_only_after_learning(learned, shoved):
    def towards(policy):
        aside = np.ix_((DISTANCES > 1.3) & (DISTANCES < 3), abs(abs(BEARINGS) - 80) < 50)
        return (policy.turn * np.sign(BEARINGS))[aside].mean()

    assert towards(measure_policy(learned.life)) > 0.5
    untaught = measure_policy(frozen_life(shoved.config, shoved.checkpoints.load()))
    assert abs(towards(untaught)) < 0.05


def test_footfalls_show_a_trot(learned):
    stance = learned.stretch.stance
    front_left, front_right, rear_left, rear_right = stance.T
    assert ((stance.mean(axis=0) > 0.3) & (stance.mean(axis=0) < 0.85)).all()
    for foot, partner in ((front_left, rear_right), (front_right, rear_left)):
        assert (foot == partner).mean() > 0.6
    assert (front_left == front_right).mean() < 0.5


def test_the_raster_holds_the_spikes_that_training_counted(train):
    run = train("large", f"steps={STRETCH_STEPS}", preset="large")
    stretch = record_stretch(run, 0)
    counted = run.checkpoints.load()["brain.health.spikes"]
    assert stretch.rates.sum() * STRETCH_STEPS * 0.005 == pytest.approx(counted)
    assert len(stretch.rates) == 4624 and 128 < stretch.spikes["hidden"].shape[1] <= 256


def test_runs_with_one_name_are_told_apart(short_run, tmp_path):
    runs = [ballhound.Run(shutil.copytree(short_run, tmp_path / arm / "1")) for arm in "ab"]
    assert names(runs) == ["a/1", "b/1"]
    assert names([runs[0], ballhound.Run(short_run)]) == ["1", short_run.name]


def test_a_maze_has_place_fields_beside_their_control(tmp_path):
    config = ballhound.load_config("water-maze", ["steps=300", "world.trial_steps=400"])
    study = Study(ballhound.train(config.changed(network({"size": 64})), tmp_path), "pool", 0)
    assert place_plots.applies(study)
    maps, information = place_plots.draw([study]).axes[:2]
    assert 0 < len(maps.collections) <= 6
    totals = {bars.get_label(): bars.get_data().values.sum() for bars in information.patches}
    assert totals == pytest.approx({"control": 100, "true path": 100})
