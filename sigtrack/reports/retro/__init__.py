"""These reports show how a release went, and how releases compare."""
