"""What a KEP needs by each deadline. `gates.py` lists the checks; the rest define them."""
