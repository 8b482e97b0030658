# The examples of a user's own parts.
seeds: [1001, 1002, 1003, 1004, 1005, 1006]
trials: 4
arms:
  network: {config: ../parts/network.yaml}
  model: {config: ../parts/model.yaml}
  neuron: {config: ../parts/neuron.yaml}
  rule: {config: ../parts/rule.yaml}
