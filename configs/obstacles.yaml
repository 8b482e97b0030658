# The ball by eye, among five pillars and a short wall.
steps: 500000
world:
  task: obstacles
  senses: [retina]
brain:
  inputs: {}
  vision: {enabled: true, nearest: true}
