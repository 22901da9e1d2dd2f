"""What people enter by hand: whose it is, whether it can take effect, and the list of it all."""
