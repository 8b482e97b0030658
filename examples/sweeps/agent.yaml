# Two harder CartPoles. `ballhound bench` has Gymnasium's standard tasks.
config: "gym:CartPole-v1"
seeds: [1001, 1002, 1003, 1004, 1005, 1006]
arms:
  drifting: {steps: 25000, gym_wrappers: [cartpole.py:Drifting]}
  no-velocities: {steps: 10000, gym_wrappers: [cartpole.py:NoVelocities]}
