"""The report on the simulation study."""
