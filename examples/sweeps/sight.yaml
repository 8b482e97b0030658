# What stands between the retina and the network, and sight's controls.
config: sight
steps: 60000
seeds: [1001, 1002, 1003, 1004, 1005, 1006]
trials: 4
arms:
  learned: {}
  no guard: {brain.vision.guard: 0}
  no relevance: {brain.vision.relevance: 0}
  no guard or relevance: {brain.vision.guard: 0, brain.vision.relevance: 0}
  random: {brain.vision.encoder: random}
  pooled: {brain.vision.encoder: pooled}
  other colours: {world.ball_rgb: [0.2, 0.2, 0.9], world.floor_rgb: [0.6, 0.4, 0.2]}
