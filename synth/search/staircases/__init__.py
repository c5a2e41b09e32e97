"""Neurons that each fire on a staircase in the table of states and inputs: the parts of `first`."""
