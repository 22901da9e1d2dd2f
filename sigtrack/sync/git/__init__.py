"""This package polls the git repositories."""
