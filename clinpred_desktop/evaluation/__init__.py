"""How good some risks are, given the outcomes. Nothing here knows of models."""
