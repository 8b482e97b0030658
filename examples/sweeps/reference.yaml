# MH-FLOCKE's before-and-after table under its own protocol. "Before" has none of its task-PE
# mechanisms. The first ball lies straight ahead, so read each figure beside "no learning".
config: reference
seeds: [501, 502, 503, 504, 505, 506, 507, 508, 509, 510]
arms:
  no learning: {brain.learn: false}
  before 50k:
    steps: 50000
    brain.signal.error: world_model
    brain.task_pe.vision_boost: 0
    brain.cpg.brake: false
  after 50k: {steps: 50000}
  after 150k: {}
