# What each mechanism is worth. Every arm removes or replaces one.
config: ball
steps: 150000
seeds: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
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
