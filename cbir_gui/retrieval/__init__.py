"""Turn distances into rankings."""
