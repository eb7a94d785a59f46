"""Typing in a model from a paper."""
