"""All that knows of a ball or of legs."""
