"""Recovery from injuries, a load and a slope, beside the same life with gait learning off.

python -m benchmarks.recovery [SEEDS [CASE ...]]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from ballhound import load_config
from ballhound.evaluation.trials import frozen_life, frozen_trials, summarise
from ballhound.evaluation.walking import Runway
from ballhound.life import Life
from ballhound_core.observation import LEGS
from brain.robot.gait_learning import learned_shape

FIRST_SEED, TRIALS = 1001, 6
ALLOWED = {
    "locked_knee": 36_000,
    "raised_leg": 72_000,
    "limp_leg": 72_000,
    "load": 36_000,
    "slope": 36_000,
}
SLOPE = '<mujoco><worldbody><geom type="plane" size="0 0 1" euler="0 -5 0"/></worldbody></mujoco>'


def measure(life, changed):
    """Speed and cost of transport at a full command; time to the ball and falls in short trials."""
    walk = Runway(life.config, changed).walk(learned_shape(life.assembly))
    frozen = frozen_life(life.config, life.export(), {"world.episode_steps": 2000})
    figures = summarise(frozen.config, frozen_trials(frozen, TRIALS, 0))
    return walk.speed, walk.cost_of_transport, figures["time_to_ball"] or np.inf, figures["falls"]


def variants(case, seed, learn, folder):
    """Each leg with learning, and one leg for each seed without."""
    if case == "slope":
        (folder / "slope.xml").write_text(SLOPE)
        return [{"world.scenery": folder / "slope.xml"}]
    legs = LEGS if learn else [LEGS[seed % len(LEGS)]]
    return [{f"world.change.{case}": value} for value in ([5] if case == "load" else legs)]


def go_on(life, changes, steps):
    """The same life from here, under other settings."""
    later = Life(life.config.changed(changes))
    later.restore(life.export())
    later.advance(steps)
    return later


def main(seeds="10", *cases):
    rows = {}
    config = load_config("injury", ["world.change.locked_knee=none"])
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(FIRST_SEED, FIRST_SEED + int(seeds)):
            for learn in (True, False):
                life = Life(config.changed({"seed": seed, "brain.gait.learn": learn}))
                life.advance(config.world.change.step)
                healthy = measure(life, False)
                rows.setdefault(("healthy", learn), []).append((*healthy, 1, 1))
                for case in cases or ALLOWED:
                    for change in variants(case, seed, learn, Path(folder)):
                        hurt = measure(go_on(life, change, ALLOWED[case]), True)
                        shares = hurt[0] / healthy[0], hurt[2] / healthy[2]
                        rows.setdefault((case, learn), []).append((*hurt, *shares))
                        print(seed, change, learn, np.round(hurt, 2), file=sys.stderr)
    print("| | Learning | Speed (least) | Time to ball (most) | Cost of transport | Falls |")
    for (case, learn), found in sorted(rows.items()):
        _, cost, _, falls, speed, time = np.transpose(found)
        print(
            f"| {case} | {'on' if learn else 'off'} | {np.median(speed):.0%} ({speed.min():.0%}) "
            f"| {np.median(time):.2f} ({time.max():.2f}) | {np.median(cost):.2f} "
            f"| {falls.sum():.0f} of {TRIALS * len(falls)} |"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
