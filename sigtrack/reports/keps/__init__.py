"""These reports show the KEPs in a release, and how ready each is."""
