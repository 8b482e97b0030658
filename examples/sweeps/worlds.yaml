# The other presets.
seeds: [501, 502, 503, 504, 505, 506, 507, 508, 509, 510]
arms:
  chase: {config: chase}
  rough: {config: rough}
  large: {config: large}
  explore: {config: explore}
