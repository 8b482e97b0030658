"""The kind of frame that is made of sparse laws, with a small network for what they miss."""
