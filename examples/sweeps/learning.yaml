# The learning results and their controls.
config: ball
seeds: [501, 502, 503, 504, 505, 506, 507, 508, 509, 510]
arms:
  default: {}
  mirrored: {world.mirror_vision: true}
  no learning: {brain.learn: false}
grid:
  steps: [50000, 150000]
