"""Build: from a spreadsheet to a saved model."""
