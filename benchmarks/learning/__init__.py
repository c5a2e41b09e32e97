"""How well and how fast `slrnn learn` learns: `python -m benchmarks.learning --help`."""
