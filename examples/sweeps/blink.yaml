# Trained with the ball in plain sight, then tested frozen while it blinks.
config: ball
seeds: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
frozen: {world.blink: true}
arms:
  imagining: {}
  holding the last sighting: {brain.imagine: false}
