import numpy as np
import pytest

from ballhound.latent.data import MAX_PAIRS, from_log, transitions
from ballhound.latent.settings import ExperimentSettings
from worlds import spots


def test_the_spot_moves_by_its_action_and_stops_at_the_edge():
    assert spots.move(0.8, spots.ACTIONS) == pytest.approx([0.62, 0.8, 0.9])
    data = transitions(ExperimentSettings())
    np.testing.assert_allclose(data.next_label, np.clip(data.label + 0.18 * data.action, -0.9, 0.9))


def test_distractors_change_only_appearance_and_only_between_episodes():
    plain, busy = (transitions(ExperimentSettings(distractors=on)) for on in (False, True))
    np.testing.assert_array_equal(plain.next_label, busy.next_label)
    added = (busy.image - plain.image).reshape(12, 6, 16)
    np.testing.assert_allclose(busy.next_image - plain.next_image, added.reshape(72, 16))
    assert np.ptp(added, axis=1).max() < 1e-12 and np.ptp(added, axis=0).min() > 0.05
    assert (added[..., 0] > added[..., 1]).all() and np.allclose(added[..., 1], added[..., 4])
    assert busy.image.min() >= 0 and busy.image.max() <= 1


def test_the_retina_shows_left_on_the_left_and_a_near_ball_low_and_large():
    left, right, far = spots.fisheye(8, np.array([1, -1, 1]), np.array([0.3, 0.3, 5]))
    left, right, far = (image.reshape(8, 8) for image in (left, right, far))
    np.testing.assert_allclose(left, right[:, ::-1])
    assert left[:, :4].sum() > left[:, 4:].sum()
    assert left[4:].sum() > far[4:].sum() and left.sum() > far.sum()


@pytest.mark.parametrize(("every", "gap"), [(1, 50), (10, 50), (30, 60), (200, 200)])
def test_pairs_go_by_step_and_never_cross_an_episode_or_a_hole(make_log, every, gap):
    log = make_log(every=every)
    log["bearing"] = log["turn_command"] = log["step"].astype(float)
    log = {name: column[abs(log["step"] - 3000) > 300] for name, column in log.items()}
    data = from_log(log, 4)
    assert len(data.label) > 0.7 * 12_000 / gap
    assert set(data.next_label - data.label) == {gap}
    np.testing.assert_array_equal(data.label // 2000, data.next_label // 2000)
    np.testing.assert_allclose(data.action, data.label + (gap - every) / 2)


def test_a_long_log_is_thinned_evenly_and_rows_that_are_not_finite_are_left_out(make_log):
    log = make_log(episodes=40)
    log["bearing"][::100] = np.nan
    data = from_log(log, 4)
    assert len(data.label) == MAX_PAIRS and len(set(data.episode)) == 40
    assert np.isfinite(data.pairs().images).all()


@pytest.mark.parametrize("rows", [0, 1, 5])
def test_a_tiny_log_has_no_pairs(make_log, rows):
    log = {name: column[:rows] for name, column in make_log().items()}
    assert from_log(log, 4).image.shape == (0, 16)
