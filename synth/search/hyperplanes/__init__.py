"""Threshold gates between given sets of points: the parts of `coded`."""
