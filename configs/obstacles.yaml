# The ball by eye, among five pillars and a short wall.
steps: 500000
world:
  task: obstacles
  senses: [retina]
brain:
  inputs:
    focus_distance: {scale: log, low: 0.4, high: 2, neurons: 7}
  vision: {enabled: true, nearest: true}
  network.populations.hidden.size: 1024
  signal: {while_unseen: false, horizon: 2, youth: 300}
  motor: {speed_exploration: 4, dream_exploration: 1.5, resting_speed: 0.45, turn_effort: 0.2}
  world_model:
    event_head: {forget: false, memory: 16384}
  cpg: {max_speed: 0.95}
