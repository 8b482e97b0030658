"""Checks on arguments, lazy imports and threads."""
