import numpy as np
import pytest

from ballhound_core.errors import InputError
from brain.latent.diagnostics import Readout, diagnose, split_by_episode

CODES = np.random.default_rng(0).normal(size=(60, 3))
LABELS = CODES @ [[1, 0], [2, -1], [0, 3]] + [100, -7]


def test_the_ridge_penalises_slopes_but_not_the_intercept():
    codes = 0.01 * CODES + 0.5  # small enough for the ridge to matter
    design = np.r_[np.c_[codes, np.ones(60)], np.sqrt(60e-4) * np.eye(3, 4)]
    solution = np.linalg.lstsq(design, np.r_[LABELS, np.zeros((3, 2))])[0]
    np.testing.assert_allclose(Readout(codes, LABELS)(codes), design[:60] @ solution)


def test_a_code_that_holds_the_label_beats_the_baselines():
    found = diagnose(CODES[:40], LABELS[:40], CODES[40:-1], LABELS[40:-1], CODES[41:], LABELS[41:])
    assert found.explained > 0.999 and not found.collapsed and found.next_error < 1e-5
    assert found.mean_error == pytest.approx(np.mean((LABELS[40:-1] - LABELS[:40].mean(0)) ** 2))
    assert found.keep_error == pytest.approx(np.mean(np.diff(LABELS[40:], axis=0) ** 2), rel=1e-2)


def test_a_constant_code_is_no_better_than_the_mean():
    found = diagnose(np.ones(40), LABELS[:40, 0], np.ones(20), LABELS[40:, 0])
    assert found.collapsed and found.spread == pytest.approx([0.01]) and found.C == 0
    assert found.error == pytest.approx(found.mean_error) and found.next_error is None


def test_development_labels_do_not_reach_the_fit():
    assert diagnose(CODES, LABELS, CODES, LABELS + 2).error == pytest.approx(4, rel=1e-3)


@pytest.mark.parametrize(
    "arguments",
    [
        (CODES, LABELS[1:], CODES, LABELS),
        (CODES, LABELS, CODES[:, :2], LABELS),
        (CODES, LABELS, CODES, LABELS[:, 0]),
        (CODES, LABELS, CODES[:0], LABELS[:0]),
        (CODES * np.nan, LABELS, CODES, LABELS),
        (CODES, LABELS, CODES, LABELS, CODES),
    ],
)
def test_rows_that_do_not_match_are_refused(arguments):
    with pytest.raises(InputError):
        diagnose(*arguments)


def test_episodes_stay_whole():
    episodes = np.repeat([3, 4, 9, 10, 11], [5, 4, 5, 5, 4])
    training, development = split_by_episode(episodes)
    assert set(episodes[training]) == {3, 9, 10} and set(episodes[development]) == {4, 11}


@pytest.mark.parametrize("episodes", [[], [0] * 100, [0] * 100 + [1] * 7])
def test_a_short_run_cannot_be_split(episodes):
    with pytest.raises(InputError, match="too short to split"):
        split_by_episode(episodes)
