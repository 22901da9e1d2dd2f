"""How fast sigtrack is. `python -m benchmarks --help`; figures are in docs/performance.md."""
