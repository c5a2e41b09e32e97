"""Stream cores and patterns: `python -m benchmarks.matchers`, and `benchmarks.matchers.corpus`."""
