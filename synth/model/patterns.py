"""A list of regular expressions, with the meaning that Python's `re` gives them on bytes."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import ClassVar

from synth.errors import InputError
from synth.model.alphabet import BYTES, Alphabet
from synth.model.words import Cube
from synth.regex.offsets import Subject
from synth.regex.syntax import MANY_PATHS, compiled, parse, paths
from synth.regex.tree import Tree, positions

MAX_PATTERNS = 4096
MAX_POSITIONS = 50_000


class PatternError(InputError):
    """Pattern number `index` is wrong, unsupported or past a limit."""

    def __init__(self, index: int, pattern: bytes, cause: str) -> None:
        super().__init__(f"pattern {index}, `{shown(pattern)}`: {cause}")
        self.index = index


def shown(pattern: bytes, width: int = 60) -> str:
    """A pattern on one line of at most `width` characters."""
    text = pattern.decode(errors="backslashreplace")
    text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text[: width + 1])
    return text if len(text) <= width else text[: width - 3] + "..."


@dataclass(frozen=True, kw_only=True)
class Patterns:
    """Bit k of the output is pattern k's verdict. A UTF-8 character in a pattern is one group."""

    name: str
    patterns: tuple[bytes, ...]
    search: bool = False
    ignore_case: bool = False
    inputs: ClassVar[Alphabet] = BYTES
    moore: ClassVar[bool] = True

    @property
    def outputs(self) -> Alphabet:
        return Alphabet(len(self.patterns))

    @cached_property
    def trees(self) -> tuple[Tree, ...]:
        """The parsed patterns. Raises PatternError for the first that is refused."""
        if not self.patterns:
            raise InputError(f"a matcher takes from 1 to {MAX_PATTERNS:,} patterns, not 0")
        if len(self.patterns) > MAX_PATTERNS:
            cause = f"a matcher takes at most {MAX_PATTERNS:,} patterns"
            raise PatternError(MAX_PATTERNS, self.patterns[MAX_PATTERNS], cause)
        trees, size = [], 0
        for index, pattern in enumerate(self.patterns):
            try:
                trees.append(parse(pattern, self.ignore_case))
            except InputError as error:
                raise PatternError(index, pattern, error.cause) from None
            if (size := size + positions(trees[-1])) > MAX_POSITIONS:
                cause = f"with counts written out, it brings the matcher to {size:,} positions"
                raise PatternError(index, pattern, f"{cause}; the limit is {MAX_POSITIONS:,}")
        return tuple(trees)

    def verdict(self, text: bytes, only: Iterable[int] | None = None) -> int:
        """The verdicts of all patterns, or of `only` those. `re` gives them where it is sure to be quick."""
        subject, verdicts = Subject(text), 0
        for index in range(len(self.trees)) if only is None else only:
            tree, pattern = self.trees[index], self.patterns[index]
            if _quick(pattern, len(text).bit_length(), self.search):
                judge = compiled(pattern, self.ignore_case)
                verdicts |= bool(judge.search(text) if self.search else judge.fullmatch(text)) << index
            else:
                verdicts |= subject.matches(tree, self.search) << index
        return verdicts

    def run(self, words: Iterable[int]) -> list[Cube]:
        """The verdicts on every prefix, the empty one first. `verdict` gives the last alone, far sooner."""
        text = bytes(words)
        return [Cube.exact(self.verdict(text[:end]), len(self.patterns)) for end in range(len(text) + 1)]


@lru_cache(maxsize=1 << 16)
def _quick(pattern: bytes, length_bits: int, search: bool) -> bool:
    """Whether `re` reads the pattern as we do and cannot backtrack for long on strings this short."""
    length = 1 << length_bits
    return pattern.isascii() and paths(pattern, length) * (length if search else 1) < MANY_PATHS
