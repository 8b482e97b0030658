"""`ballhound report`: what runs learned, as one self-contained page."""
