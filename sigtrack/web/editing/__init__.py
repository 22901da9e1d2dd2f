"""Adding and retracting entries."""
