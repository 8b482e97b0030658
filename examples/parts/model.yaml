brain:
  sleep:
    model: model.py:LocalLines
