"""Subgroups, their policies, and another mix of them."""
