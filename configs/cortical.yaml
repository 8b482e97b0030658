# Hidden neurons sit near threshold in background noise, and fire irregularly.
brain:
  network.populations.hidden.noise: 20
  snn:
    growth: {drive: 4, veto: 15}
