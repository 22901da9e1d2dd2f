"""Where an open item stands, and whose turn it is."""
