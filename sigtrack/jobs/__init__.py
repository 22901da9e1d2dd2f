"""What runs by the clock, besides polling."""
