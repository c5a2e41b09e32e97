"""Reads a file with one pattern a line."""

import re
from itertools import islice
from pathlib import Path

from synth.errors import InputError
from synth.files import read_text
from synth.model.patterns import MAX_PATTERNS, PatternError, Patterns
from synth.readers import Reading

MAX_BYTES = 16 << 20

_NO_PATTERN = re.compile(r"\s*(\(\?#[^)]*\)\s*)?")
# Real rules end in one space often enough: some of l7-filter's, and all of the Brill tagger's.
_PADDING = re.compile(r"(?<!\\)(?:\t|[ \t]{2})\Z")


def read(path: Path, reading: Reading) -> Patterns:
    """Blank lines and `(?#comment)` lines take no verdict bit. All other spaces are part of a pattern."""
    numbered = enumerate(read_text(path, MAX_BYTES).split("\n"), 1)
    # One past the limit is enough for Patterns to refuse.
    lines = list(islice((line for line in numbered if not _NO_PATTERN.fullmatch(line[1])), MAX_PATTERNS + 1))
    _refuse_doubts(lines, path)
    patterns = Patterns(
        name=path.stem,
        patterns=tuple(line.encode() for _, line in lines),
        search=reading.search,
        ignore_case=reading.ignore_case,
    )
    try:
        _ = patterns.trees
    except InputError as error:
        place = lines[error.index][0] if isinstance(error, PatternError) else None
        raise InputError(error.cause, path, place) from None
    return patterns


def _refuse_doubts(lines: list[tuple[int, str]], path: Path) -> None:
    for number, line in lines:
        if line.lstrip().startswith("#"):
            cause = r"this may be a comment or a pattern; write a comment as (?#...), and a leading # as \#"
            raise InputError(cause, path, number)
        if _PADDING.search(line):
            cause = r"this line ends in blanks that may be padding; delete them, or write each as [ ] or \t"
            raise InputError(cause, path, number)
