# A change at step 150,000. All trials are in the changed world, so a life of 150,000 steps shows
# the brain frozen at the change, and one of 200,000 shows it after 50,000 steps of relearning.
config: ball
seeds: [501, 502, 503, 504, 505, 506, 507, 508, 509, 510]
set: {world.change.step: 150000}
frozen: {world.change.step: 0}
arms:
  before the change: {}
  mirrored, frozen at the change: {world.change.mirror_vision: true}
  mirrored, 50k later: {world.change.mirror_vision: true, steps: 200000}
  weak leg, frozen at the change: {world.change.weak_leg: FL}
  weak leg, 50k later: {world.change.weak_leg: FL, steps: 200000}
