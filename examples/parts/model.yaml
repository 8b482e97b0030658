brain:
  sleep:
    model: model.py:Regression
