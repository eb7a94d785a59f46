"""Assess: enter a case, see its risk, record the decision."""
