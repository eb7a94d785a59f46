"""Fitting as one replayable recipe, and the resampling that replays it."""
