"""Audit: the recorded cases."""
