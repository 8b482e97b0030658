"""Users' own code: how settings name it, and how it is stored, trusted and run."""
