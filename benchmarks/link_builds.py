from benchmarks.link.builds import build, invert_lut  # noqa: F401
