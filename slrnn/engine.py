"""The engine: building it once, and then loading one machine after another. See docs/engine.md."""

from slrnn.builds.engine import build
from slrnn.devices.engine import Engine, connect

__all__ = ["Engine", "build", "connect"]
