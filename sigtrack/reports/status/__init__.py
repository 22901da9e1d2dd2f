"""These reports show how sigtrack itself is doing."""
