"""Models: the library."""
