# Two hidden populations. The second is recurrent and adaptive, and both learn to steer.
brain:
  network:
    populations:
      first: {neuron: lif, size: 128}
      second: {neuron: alif, size: 64}
    projections:
      - {from: input, to: first}
      - {from: first, to: second}
      - {from: second, to: second, density: 0.2}
      - {from: first, to: motor, rule: perturbation}
      - {from: second, to: motor, rule: perturbation}
