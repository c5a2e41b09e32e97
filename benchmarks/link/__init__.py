"""The UART link and the virtual board: `python -m benchmarks.link`, and `benchmarks.link.virtual`."""
