"""`report.html`: a build's facts, and its network to step through, in one file that needs nothing else."""

from slrnn.report.render import page

__all__ = ["page"]
