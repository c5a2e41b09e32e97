"""The network with real weights: running it, inserting rules, and training."""
