"""ClinPred: offline clinical risk assessment."""

__version__ = "0.1.0"
