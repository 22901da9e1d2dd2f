"""What people enter by hand: whose it is, and the list of it all."""
