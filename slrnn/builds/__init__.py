"""From a core or the engine to a folder with a bitstream, by way of a cache."""
