"""One reader for each format of machine."""
