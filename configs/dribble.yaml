# Bring a large ball to a goal 3 m from it, in any direction.
steps: 300000
world:
  task: dribble
  senses: {sighting: sighting, goal: goal}
  start_distance: 2
  episode_steps: 6000
  trial_distance: 2
  trial_steps: 6000
brain:
  inputs:
    ball_heading: {scale: ring, neurons: 12}
    ball_distance: {scale: log, low: 0.35, high: 3, neurons: 7}
    goal_heading: {scale: ring, neurons: 12}
    goal_distance: {scale: log, low: 0.5, high: 6, neurons: 3}
  coding: {heading_width: 2.3}
  network.populations.hidden: {size: 1536, dale: false}
  snn: {learning_rate: 0.015, max_weight: 8, eligibility_tau: 0.38}
  signal: {horizon: 5, critic_tau: 0.25, critic_rate: 0.15, youth: 500}
  motor:
    {exploration: 7, speed_exploration: 5, dream_exploration: 1, exploration_tau: 0.25,
    resting_speed: 0.25, min_speed: -1, turn_effort: 0, readout_tau: 0.03, full_scale: 18}
  world_model:
    event_head: {memory: 32768, training: 1.6}
  sleep: {depth: 50, trend: 0.3, dream_ticks: 70, new_angles: 0.7, new_sizes: 0}
  # At the gait's full 1.5 m/s, a kick sends the ball several metres.
  cpg: {brake: false, max_speed: 0.75}
