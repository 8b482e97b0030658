# 4,624 neurons and 84,000 plastic synapses.
brain:
  snn:
    hidden: 4200
    inhibitory: 200
    motor_pool: 50
    fan_out: 20
    substeps: 3
