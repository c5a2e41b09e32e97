"""Networks as constraint problems for CP-SAT: the parts of `smallest`."""
