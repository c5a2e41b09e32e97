"""Files to machines. A reader is a module with `read(path, reading)`, listed in FORMATS."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Literal, NamedTuple

from synth.errors import InputError
from synth.model.machine import Kind
from synth.model.solution import Solution, Source


class Format(NamedTuple):
    """`module` is in `formats`. `answers` are the fields of Reading that it takes."""

    module: str
    suffixes: tuple[str, ...]
    answers: tuple[str, ...]


FORMATS = (
    Format("kiss2", (".kiss2", ".kiss", ".blif"), ("start",)),
    Format("dot", (".dot", ".gv"), ("start", "kind", "labels")),
    Format("jflap", (".jff", ".jflap"), ("start", "labels")),
    Format("toml", (".toml",), ("start",)),
    Format("regex", (".regex",), ("search", "ignore_case")),
    Format("saved", (".json",), ()),
)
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


def format_of(path: Path) -> Format:
    for known in FORMATS:
        if path.suffix.lower() in known.suffixes:
            return known
    *others, last = (suffix for known in FORMATS for suffix in known.suffixes)
    raise InputError(f"unknown kind of file; the name must end in {', '.join(others)} or {last}", path)


def read(path: Path, reading: Reading | None = None) -> Source | Solution:
    reader = import_module(f"synth.readers.formats.{format_of(path).module}")
    content: Source | Solution = reader.read(path, reading or Reading())
    return content


def check_size(path: Path, states: int, moves: int) -> None:
    for count, limit, what in ((states, MAX_STATES, "states"), (moves, MAX_MOVES, "transitions")):
        if count > limit:
            raise InputError(f"has at least {count:,} {what}, and the limit is {limit:,}", path)
