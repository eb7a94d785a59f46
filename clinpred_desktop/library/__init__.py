"""Stored models, and the examples that come with the program."""
