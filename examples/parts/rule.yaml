brain:
  network.projections.hidden-motor.rule: rule.py:Hebb
