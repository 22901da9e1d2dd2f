"""A milestone's work through its cycle."""
