import pytest
from hypothesis import given
from hypothesis import strategies as st

from ballhound_core.task_pe import new_task_pe, update
from ballhound_core.task_pe_settings import TaskPeSettings
from brain.robot.teacher import combine
from brain.settings import SignalSettings


def pe_after(rule, *distances):
    settings = TaskPeSettings(rule=rule)
    pe = new_task_pe(settings)
    for distance in distances:
        update(settings, pe, distance)
    return pe.value


@pytest.mark.parametrize(
    ("distances", "intended", "literal"),
    [
        ((1.0,), -2 / 3, -2 / 3),
        ((8.1, 8.0), 5 / 3, 5 / 3),
        ((4.4, 4.5), 1.0, 1.0),
        ((7.9, 8.0), 2.0, 2.0),
        ((1.4, 1.5), -0.25, -1.0),
        ((0.45, 0.44), 0.0, 0.0),
        ([0.3 + 0.002 * step for step in range(60)], 0.4, 0.02),
    ],
)
def test_hand_worked_values(distances, intended, literal):
    assert pe_after("intended", *distances) == pytest.approx(intended)
    assert pe_after("literal", *distances) == pytest.approx(literal)


@given(st.floats(0.02, 20), st.floats(1e-4, 0.01))
def test_the_intended_rule_never_pays_for_receding(distance, step):
    assert pe_after("intended", distance - step, distance) >= pe_after(
        "intended", distance + step, distance
    )


def test_the_combined_signal():
    assert combine(SignalSettings(), 0.5, -1.0) == pytest.approx(0.95)
    assert combine(SignalSettings(), 0.5, 0.05) == 0.5
    assert combine(SignalSettings(use_reward=False), 0.5, 1.0) == pytest.approx(-0.9)
