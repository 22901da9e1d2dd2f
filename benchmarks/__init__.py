"""Measure sigtrack's speed. `python -m benchmarks --help` lists the options."""
