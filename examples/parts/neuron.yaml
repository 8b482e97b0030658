# Izhikevich neurons as the hidden layer.
brain:
  network:
    populations:
      hidden: {neuron: neuron.py:Izhikevich, size: 256, grows: true}
    projections:
      - {from: input, to: hidden}
      - {from: hidden, to: motor, rule: perturbation}
