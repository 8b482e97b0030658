# One set of defaults on Gymnasium's standard tasks. Some need: pip install ".[tasks]"
seeds: [1001, 1002, 1003, 1004, 1005, 1006]
arms:
  CartPole: {config: "gym:CartPole-v1", steps: 5000}
  InvertedPendulum: {config: "gym:InvertedPendulum-v5", steps: 5000}
  Pendulum: {config: "gym:Pendulum-v1", steps: 6000}
  MountainCarContinuous: {config: "gym:MountainCarContinuous-v0", steps: 5000}
  Acrobot: {config: "gym:Acrobot-v1", steps: 10000}
  MountainCar: {config: "gym:MountainCar-v0", steps: 15000}
  FrozenLake: {config: "gym:FrozenLake-v1", steps: 15000}
  drifting: {config: "gym:CartPole-v1", steps: 25000, gym_wrappers: [cartpole.py:Drifting]}
  no-velocities: {config: "gym:CartPole-v1", steps: 10000, gym_wrappers: [cartpole.py:NoVelocities]}
  LunarLander: {config: "gym:LunarLander-v3", steps: 25000}
  Reacher: {config: "gym:Reacher-v5", steps: 20000}
  Hopper: {config: "gym:Hopper-v5", steps: 40000}
  HalfCheetah: {config: "gym:HalfCheetah-v5", steps: 40000}
