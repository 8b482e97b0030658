"""The Go2 in its world: its model, start, motors, senses and injuries."""
