"""A `network.json`, which leaves nothing in doubt."""

from pathlib import Path

from synth import storage
from synth.model.solution import Solution
from synth.readers import Reading


def read(path: Path, reading: Reading) -> Solution:
    return storage.load(path)
