# The ball task by eye: the robot is not told where the ball is, or what it looks like.
world:
  senses: [retina]
brain:
  inputs: {}
  vision: {enabled: true}
