"""A brain as Python drives it: its inputs, its file, and those of earlier formats."""
