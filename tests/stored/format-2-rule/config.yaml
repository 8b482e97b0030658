format: 2
steps: 45000
seed: 1
gym: ''
world:
  task: ball
  senses:
    sighting: sighting
  parts: {}
  ball: true
  placement: circle
  start_distance: 3.0
  max_distance: 8.0
  episode_steps: 5000
  trial_distance: 3.0
  trial_steps: 5000
  wander_speed: 0.0
  kick_speed: 0.0
  kick_every: 10.0
  ball_rgb:
  - 0.9
  - 0.35
  - 0.05
  decoy_rgb:
  - 0.1
  - 0.7
  - 0.25
  floor_rgb:
  - 0.44
  - 0.53
  - 0.61
  mirror_vision: false
  blink: false
  blink_seen: 0.5
  blink_unseen: 2.0
  bearing_noise: 0.0
  distance_noise: 0.0
  gyro_bias: 0.0
  bumps: 0.0
  terrain_seed: 0
  min_friction: 0.0
  max_friction: 0.0
  shove_speed: 0.0
  shove_every: 3.0
  scenery: null
  change:
    step: 0
    mirror_vision: false
    swap_balls: false
    weak_leg: none
    strength: 0.5
    locked_knee: none
    raised_leg: none
    limp_leg: none
    load: 0.0
brain:
  learn: true
  imagine: true
  inputs:
    ball_heading:
      scale: ring
      low: null
      high: null
      size: 1
      neurons: 8
    ball_distance:
      scale: log
      low: null
      high: null
      size: 1
      neurons: 8
  parts: {}
  lesions: {}
  stimuli: {}
  vision:
    enabled: false
    encoder: learned
    heads: 1
    nearest: false
    memory: true
    learning_rate: 0.05
    guard: 5.0
    relevance: 2.0
  task_pe:
    rule: intended
    reference_distance: 3.0
    asymmetry: 2.0
    brake_radius: 0.5
    departure_gain: 10.0
    departure_steps: 20
    vision_boost: 0.5
  coding:
    peak: 112.0
    heading_width: 2.4
    width: 2.3
    nearest: 0.26
    farthest: 3.2
  snn:
    rule:
      part: world/parts-f6747d633421b91cfca3b66253328b35/rule.py:Hebb
      rate: 0.0001
      memory: 0.6
    hidden: 256
    growth:
      enabled: true
      answer: 280.0
      drive: 32.0
      veto: 3.3
    dale: true
    inhibitory: 16
    motor_pool: 6
    fan_out: 24
    proprioception: false
    substeps: 1
    membrane_tau: 0.02
    synapse_tau: 0.018
    threshold: 20.0
    noise: 0.0
    refractory: 0.005
    inhibition: 1.0
    learning_rate: 0.014
    max_weight: 15.0
    softness: 0.16
    depression: 0.5
    stdp_tau: 0.03
    eligibility_tau: 0.2
    window_steps: 10
  signal:
    error: task
    reward_weight: 0.1
    use_reward: true
    drive_weight: 0.05
    critic: true
    scale_free: true
    youth: 200.0
    old_pace: 0.15
    horizon: 1.4
    critic_rate: 0.18
    critic_tau: 0.16
    activity_tau: 0.03
    limit: 2.4
    while_unseen: true
    shuffle: false
  motor:
    exploration: 11.0
    speed_exploration: 2.0
    dream_exploration: 2.0
    calming: 0.5
    exploration_tau: 0.2
    full_scale: 24.0
    resting_speed: 0.35
    min_speed: -0.15
    turn_effort: 0.6
    readout_tau: 0.05
  world_model:
    enabled: true
    tick_steps: 10
    horizon_ticks: 9
    static_channels: 0
    steers: false
    pra:
      hidden: 16
      max_dim: 6
      init_scale: 0.25
      learning_rate: 0.06
      settling: 3000
      settled_rate: 0.1
      gradient_clip: 1.0
      weight_limit: 4.0
      carry: true
      transition_target: world
      shuffle: 256
      fit_gate: 1.15
      ema_decay: 0.998
      w_explain: 0.5
      w_predict: 0.5
      w_effort: 0.0
      w_complexity: 0.005
      warm_up: 1000
      cycle_events: 240
      min_age: 6
      evict_base: 0.8
      evict_coeff: 0.3
      evict_baseline: 8
      founders: 48
      founder_dims: 6
      min_frames: 1
      max_frames: 16
      spawns: 1
      spawn_explore: 0.25
      standardise: true
      standardise_events: 20000
      min_norm: 1.0
      channel_floor: 0.2
      channel_decay: 0.995
      reweigh_events: 40
      drive: curiosity
      w_progress: 1.0
      w_novelty: 1.0
      recent_errors: 60
      older_errors: 600
      memory: 200
      random_actions: 0.1
    event_head:
      enabled: true
      learn: true
      memory: 4096
      first_night: 50
      spacing: 0.2
      terms: 12
      price: 0.01
      training: 0.6
      learning_rate: 0.002
      forget: true
      ignore_static: true
  sleep:
    enabled: true
    depth: 70.0
    trend: 0.1
    dream_ticks: 45
    new_angles: 1.0
    new_sizes: 0.55
    kept: 0.15
    replays: false
  cpg:
    gait: trot
    max_speed: 1.5
    max_reverse: 0.5
    max_turn: 2.0
    brake: true
    speed_lag: 0.2
    turn_lag: 0.1
    frequency: 4.5
    coupling: 2.0
    height: 0.295
    clearance: 0.065
    stance_width: 0.16
    stance_shift: -0.045
    lead: 0.03
    real_limits: true
  gait:
    learn: true
sim:
  robot_xml: null
  adapt: true
  kp: 80.0
  kd: 1.0
  reward:
    closeness: 1.0
    crowding: 1.1
    effort: 0.05
    fall: 400.0
    progress: 1.0
    pull: 0.2
    goal: 800.0
    collision: 4.0
    while_unseen: true
run:
  log_every: 20
  checkpoint_every: 50000
  keep: 16
  record: {}
  tensorboard: false
