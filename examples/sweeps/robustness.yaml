# The settings that shape a young life's learning, each halved and doubled.
steps: 25000
seeds: [1001, 1002, 1003, 1004, 1005, 1006, 1007, 1008, 1009, 1010]
trials: 2
arms:
  default: {}
  snn rate halved: {brain.snn.learning_rate: 0.019}
  snn rate doubled: {brain.snn.learning_rate: 0.076}
  eligibility_tau halved: {brain.snn.eligibility_tau: 0.15}
  eligibility_tau doubled: {brain.snn.eligibility_tau: 0.6}
  horizon halved: {brain.signal.horizon: 2.5}
  horizon doubled: {brain.signal.horizon: 10}
  critic_rate halved: {brain.signal.critic_rate: 0.09}
  critic_rate doubled: {brain.signal.critic_rate: 0.36}
  critic_tau halved: {brain.signal.critic_tau: 0.215}
  critic_tau doubled: {brain.signal.critic_tau: 0.86}
  exploration halved: {brain.motor.exploration: 25}
  exploration doubled: {brain.motor.exploration: 100}
  speed_exploration halved: {brain.motor.speed_exploration: 8}
  speed_exploration doubled: {brain.motor.speed_exploration: 32}
  exploration_tau halved: {brain.motor.exploration_tau: 0.125}
  exploration_tau doubled: {brain.motor.exploration_tau: 0.5}
  restlessness halved: {brain.motor.restlessness: 2.25}
  restlessness doubled: {brain.motor.restlessness: 9}
  full_scale halved: {brain.motor.full_scale: 40}
  full_scale doubled: {brain.motor.full_scale: 160}
  depth halved: {brain.sleep.depth: 20}
  depth doubled: {brain.sleep.depth: 80}
  dream_ticks halved: {brain.sleep.dream_ticks: 22}
  dream_ticks doubled: {brain.sleep.dream_ticks: 90}
  rehearsal halved: {brain.world_model.event_head.rehearsal: 1}
  rehearsal doubled: {brain.world_model.event_head.rehearsal: 4}
  longest_day halved: {brain.world_model.event_head.longest_day: 95}
  longest_day doubled: {brain.world_model.event_head.longest_day: 380}
