"""These rules say where an open item stands, and whose turn it is."""
