# A cue says which arm pays. The robot must remember it while it is held, and along the stem.
steps: 1500000
world:
  task: t-maze
  senses: [posts, cue]
brain:
  inputs:
    post_heading: {scale: ring, size: 3}
    post_distance: {scale: log, low: 0.7, high: 3.7, size: 3}
    cue: {low: -1, high: 1}
    held: {low: 0, high: 1}
