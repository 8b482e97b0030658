# No ball and no gait: an agent's network gives the twelve joint targets, and is paid for speed.
steps: 2000000  # it decides on every fourth
world:
  task: walk
  senses: []
  episode_steps: 2000
  trial_steps: 2000
sim:
  reward: {fall: 0}  # a fall only ends the pay
brain:
  cpg: {frequency: 2.5}
