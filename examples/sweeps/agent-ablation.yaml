# What each piece of the agent is worth, early in life. It needs: pip install ".[tasks]"
seeds: [1001, 1002, 1003]
steps: 5000
trials: 10
arms:
  full: {}
  no-sleep: {brain.sleep.enabled: false}
  frames-do-not-learn: {brain.world_model.pra.learning_rate: 0}
  posed-frame: {brain.world_model.frame_kinds: posed}
  direct-frame: {brain.world_model.frame_kinds: direct}
  random-feedback: {brain.snn.random_feedback: true}
  nearly-rates:  # eight times as many spikes in a window, so that their count is nearly smooth
    {brain.snn.substeps: 8, brain.snn.membrane_tau: 0.0125, brain.motor.full_scale: 640}
  frozen-hidden:
    brain.network.projections.channels-first.learning_rate: 0
    brain.network.projections.first-hidden.learning_rate: 0
config: "gym:CartPole-v1"
grid:
  gym: [CartPole-v1, InvertedPendulum-v5, Pendulum-v1, Acrobot-v1]
