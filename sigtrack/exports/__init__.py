"""This package writes reports as files."""
