"""The sections that reports are made of. Build shows some of the same blocks."""
