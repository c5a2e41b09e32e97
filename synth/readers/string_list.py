"""A file of strings to run, one a line."""

import re
from pathlib import Path

from synth.errors import InputError
from synth.files import read_text
from synth.model.alphabet import Alphabet

MAX_BYTES = 16 << 20
EMPTY = '""'


def read_string_list(path: Path, inputs: Alphabet) -> list[list[int]]:
    """The words of each line that is not blank. Where symbols are bytes, every byte of a line is one."""
    strings = []
    for number, line in enumerate(read_text(path, MAX_BYTES).split("\n"), 1):
        try:
            if (words := _words(line, inputs)) is not None:
                strings.append(words)
        except InputError as error:
            raise InputError(error.cause, path, number) from None
    if not strings:
        raise InputError("holds no strings; write one on each line", path)
    return strings


def _words(line: str, inputs: Alphabet) -> list[int] | None:
    if inputs.is_bytes:
        return list(line.encode()) or None
    if "#" in line and not any("#" in symbol for symbol in inputs.word_of):
        # Among named symbols, `#5` is no comment but the word 5.
        line = re.split(r"#(?!\d+(?:\s|$))" if inputs.symbols else "#", line, maxsplit=1)[0]
    if line.strip() == EMPTY and inputs.word_of.keys().isdisjoint(('"', EMPTY)):
        return []
    return inputs.parse_string(line) or None
