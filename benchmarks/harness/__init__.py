"""What the benchmarks share: timers, tables, and place and route."""
