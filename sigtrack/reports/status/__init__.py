"""How sigtrack itself is doing."""
