# MH-FLOCKE's protocol: five fixed ball positions, and no time limit.
world:
  placement: curriculum
  episode_steps: 0
