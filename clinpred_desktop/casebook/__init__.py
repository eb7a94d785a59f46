"""The encrypted log of cases, decisions, people and approvals. It only grows."""
