# What each mechanism is worth. Every arm removes or replaces one.
steps: 25000
seeds: [1001, 1002, 1003, 1004, 1005, 1006]
trials: 4
arms:
  full: {}
  no learning: {brain.learn: false}
  mirrored vision: {world.mirror_vision: true}
  shuffled signal: {brain.signal.shuffle: true}
  literal rule: {brain.task_pe.rule: literal}
  reward alone: {brain.signal.reward_weight: 1}
  no reward: {brain.signal.use_reward: false}
  no asymmetry: {brain.task_pe.asymmetry: 1}
  no brake PE: {brain.task_pe.brake_radius: 0}
  no vision boost: {brain.task_pe.vision_boost: 0}
  no CPG brake: {brain.cpg.brake: false}
  no critic: {brain.signal.critic: none}
  speed floor: {brain.motor.min_speed: 0.06}
  nearly rates: {brain.snn.substeps: 8, brain.snn.membrane_tau: 0.0125, brain.motor.full_scale: 640}
  posed frame: {brain.world_model.frame_kinds: posed}
  kinds undeclared:
    brain.inputs: {ball_heading: {scale: line}, ball_distance: {scale: line, low: 0, high: 8}}
  grown layer: {config: grown}  # the rest are to be read beside this one
  no twin: {config: grown, brain.network.projections.hidden-motor.rule: td-ltp}
  no Dale: {config: grown, brain.network.populations.hidden.dale: false}
