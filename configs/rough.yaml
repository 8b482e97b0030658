# Bumps, slippery or grippy feet, shoves and noisy sight.
world:
  bumps: 0.03
  min_friction: 0.4
  max_friction: 1.0
  shove_speed: 0.5
  bearing_noise: 0.1
  distance_noise: 0.03
