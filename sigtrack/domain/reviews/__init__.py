"""These rules say who reviews and approves, and how far API review has got."""
