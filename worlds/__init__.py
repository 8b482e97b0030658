"""What surrounds the robot, and the synthetic worlds that validate its models."""
