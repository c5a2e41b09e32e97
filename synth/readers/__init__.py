"""Files to machines. A reader is a module with `read(path, reading)`, listed in READERS."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Literal

from synth.errors import InputError
from synth.model.machine import Kind
from synth.model.solution import Solution, Source

READERS = {
    ".kiss2": "kiss2",
    ".kiss": "kiss2",
    ".blif": "kiss2",
    ".dot": "dot",
    ".gv": "dot",
    ".jff": "jflap",
    ".jflap": "jflap",
    ".toml": "toml",
    ".regex": "regex",
}

MAX_STATES = 1_000_000
MAX_MOVES = 4_000_000


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The user's answers to what a file may leave in doubt; each is the option of the same name."""

    start: str | None = None
    kind: Kind | None = None
    labels: Literal["whole", "list", "string"] | None = None
    search: bool = False
    ignore_case: bool = False


def read(path: Path, reading: Reading | None = None) -> Source | Solution:
    suffix = path.suffix.lower()
    if suffix == ".json":
        from synth.storage import load

        return load(path)
    if suffix not in READERS:
        raise InputError(f"unknown kind of file; the name must end in {', '.join(READERS)} or .json", path)
    source: Source = import_module(f"synth.readers.formats.{READERS[suffix]}").read(
        path, reading or Reading()
    )
    return source


def check_size(path: Path, states: int, moves: int) -> None:
    for count, limit, what in ((states, MAX_STATES, "states"), (moves, MAX_MOVES, "transitions")):
        if count > limit:
            raise InputError(f"has at least {count:,} {what}, and the limit is {limit:,}", path)
