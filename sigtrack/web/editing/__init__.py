"""This package adds, changes and retracts entries."""
