# Two balls by eye, of which only the orange one pays.
world:
  task: two-balls
  senses: [retina]
brain:
  inputs: {}
  vision: {enabled: true}
