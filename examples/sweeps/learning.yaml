# The learning results and their controls.
config: ball
seeds: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
arms:
  default: {}
  mirrored: {world.mirror_vision: true}
  no learning: {brain.learn: false}
grid:
  steps: [50000, 150000]
