"""A run on disk: its folder, frame log and checkpoints."""
