"""Holding a matcher network against its source, by means that share nothing with its construction."""
