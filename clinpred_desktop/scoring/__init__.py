"""The model, its file, and everything that is worked out for one case. NumPy alone."""
