# 4,624 neurons and 84,000 plastic synapses, wired at birth. It learns awake.
brain:
  network:
    populations:
      hidden: {size: 4200, bias: -7, bias_spread: 2}
      inhibitory: {size: 200, bias: 10}
    projections:
      - {from: input, to: hidden, fan_in: 2, weight: 0.225}  # a heading and a distance
      - {from: hidden, to: motor, density: 0.1, rule: perturbation}
      - {from: hidden, to: inhibitory, fan_in: 64, weight: 0.0625}
      - {from: inhibitory, to: hidden, fan_in: 4, weight: -0.01925}
  snn: {motor_pool: 50, substeps: 3}
  sleep: {enabled: false}
  signal: {youth: 1000}
  motor: {exploration: 10, speed_exploration: 3}
