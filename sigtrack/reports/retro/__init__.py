"""How a release went, and how releases compare."""
