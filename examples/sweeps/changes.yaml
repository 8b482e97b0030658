# A change at step 150,000, and 50,000 steps to recover from it. A life of 150,000 steps ends
# just before the change: evaluate it with `--set world.change.step=0` for the brain frozen then.
config: ball
seeds: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
set: {world.change.step: 150000}
arms:
  mirrored: {world.change.mirror_vision: true}
  weak leg: {world.change.weak_leg: FL}
grid:
  steps: [150000, 200000]
