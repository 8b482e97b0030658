# What latent prediction and its guard add, where many things move as the ball does.
config: clutter
seeds: [1001, 1002, 1003, 1004, 1005, 1006]
trials: 6
arms:
  learned: {}
  no guard: {brain.vision.guard: 0}
  no relevance: {brain.vision.relevance: 0}
  lookalike: {world.task.lookalike: true}
