"""The strings that `hil` runs."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from synth.analysis.strings import covering_strings, random_string
from synth.errors import InputError
from synth.model.alphabet import Alphabet
from synth.model.machine import Machine
from synth.model.solution import Solution
from synth.readers.string_list import read_string_list
from synth.regex.samples import sample_strings

RANDOM_STRINGS, RANDOM_LENGTH = 20, 1000
SAMPLE_STRINGS = 200
MAX_COUNT = 100_000


class Suite(NamedTuple):
    name: str
    strings: Sequence[Sequence[int]]


def default_suites(solution: Solution, count: int | None, seed: int) -> list[Suite]:
    """Every transition, then `count` long random strings; for patterns and NFAs, `count` samples."""
    if count is not None and not 1 <= count <= MAX_COUNT:
        raise InputError(f"count must be from 1 to {MAX_COUNT}, not {count}")
    source, rng = solution.source, random.Random(seed)
    walks = range(count or RANDOM_STRINGS)
    if isinstance(source, Machine):
        return [
            Suite("every transition", [[], *covering_strings(source, rng)]),
            Suite("long random strings", [random_string(source, RANDOM_LENGTH, rng) for _ in walks]),
        ]
    if source is None:
        bits = solution.network.inputs.bits
        strings = [[rng.getrandbits(bits) for _ in range(RANDOM_LENGTH)] for _ in walks]
        return [Suite("long random strings, against the network alone", strings)]
    return [Suite("matches and near misses", sample_strings(source, count or SAMPLE_STRINGS, rng))]


def given_suite(strings: Sequence[str | bytes | Sequence[int]], inputs: Alphabet) -> Suite:
    """Text is read as on the command line; anything else is the words themselves."""
    if isinstance(strings, str | bytes) or not strings:
        raise InputError("give a list of one or more strings")
    parsed = [inputs.parse_string(string) if isinstance(string, str) else list(string) for string in strings]
    if any(word >> inputs.bits for words in parsed for word in words):
        raise InputError(f"a string holds a word that does not fit the machine's {inputs.bits} input bits")
    return Suite("given strings", parsed)


def file_suite(path: Path, inputs: Alphabet) -> Suite:
    return Suite(f"strings of {path.name}", read_string_list(path, inputs))
