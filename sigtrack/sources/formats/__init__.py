"""Parsers for the files that the Kubernetes project keeps in git."""
