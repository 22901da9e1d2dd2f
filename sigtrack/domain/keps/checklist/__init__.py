"""This package says what a KEP needs by each deadline.

`gates.py` lists the checks; the rest define them.
"""
