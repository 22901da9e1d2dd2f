"""These rules work out an item's past from its timeline."""
