"""These reports serve the weekly meeting."""
