# Trained with the ball in plain sight, then tested frozen while it blinks.
config: ball
seeds: [501, 502, 503, 504, 505, 506, 507, 508, 509, 510]
frozen: {world.blink: true}
arms:
  imagining: {}
  holding the last sighting: {brain.imagine: false}
