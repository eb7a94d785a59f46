"""The probability nomogram that needs no data."""
