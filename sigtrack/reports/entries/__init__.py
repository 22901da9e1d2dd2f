"""This package lists what people enter by hand, and says whose each entry is."""
