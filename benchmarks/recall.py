"""Steps until frozen near is back at 80%, once vision is mirrored and once it is put right again.

python -m benchmarks.recall
"""

import math

from ballhound import load_config
from ballhound.evaluation import frozen_life, frozen_trials, summarise
from ballhound.life import Life

STAGE, SEEDS = 30_000, range(1001, 1007)
RUNGS = (500, 1000, 1500, 2000, 2500, 3000, 4000, 5000, 6000, 8000, 10_000, 15_000, 20_000)
STAGES = [{"steps": STAGE, "set": {"world.mirror_vision": on}} for on in (False, True, False)]


def steps_to_recover(life, change):
    for steps in RUNGS:
        life.advance(change + steps - life.tally.steps)
        frozen = frozen_life(life.config, life.export())
        if summarise(frozen.config, frozen_trials(frozen, 4, 0, jobs=2))["near_fraction"] >= 0.8:
            return steps
    return math.inf


if __name__ == "__main__":
    print("Recall | Mirrored | Put right")
    for recall in (True, False):
        config = load_config(overrides=[f"brain.world_model.event_head.recall={recall}"])
        lives = (Life(config.changed({"seed": seed, "stages": STAGES})) for seed in SEEDS)
        steps = [[steps_to_recover(life, n * STAGE) for n in (1, 2)] for life in lives]
        print(recall, *zip(*steps, strict=True), sep=" | ")
