# No ball: the world model's drives choose the commands.
world:
  ball: false
brain:
  snn:
    proprioception: true
