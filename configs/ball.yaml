# The default task: the ball lies still, 3 m away at a random bearing. Nothing differs.
