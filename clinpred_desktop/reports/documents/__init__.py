"""Documents about a model: its card, its data dictionary and a TRIPOD+AI worksheet."""
