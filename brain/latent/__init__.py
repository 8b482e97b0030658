"""Prediction in a learned code, and diagnostics that say whether a code means anything."""
