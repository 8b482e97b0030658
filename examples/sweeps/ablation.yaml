# What each mechanism is worth. Every arm removes or replaces one.
config: ball
steps: 150000
seeds: [501, 502, 503, 504, 505, 506, 507, 508, 509, 510]
arms:
  full: {}
  no learning: {brain.learn: false}
  shuffled signal: {brain.signal.shuffle: true}
  literal rule: {brain.task_pe.rule: literal}
  world-model error: {brain.signal.error: world_model}
  no reward: {brain.signal.use_reward: false}
  no asymmetry: {brain.task_pe.asymmetry: 1}
  no brake PE: {brain.task_pe.brake_radius: 0}
  no vision boost: {brain.task_pe.vision_boost: 0}
  no CPG brake: {brain.cpg.brake: false}
  no critic: {brain.signal.critic: false}
  no world model: {brain.world_model.enabled: false}
