"""Words with don't-care bits, and the guards made of them."""

from collections.abc import Iterator
from typing import NamedTuple

MAX_WORD_BITS = 512


def set_bits(word: int) -> Iterator[int]:
    """The positions of a word's ones, lowest first."""
    while word:
        lowest = word & -word
        yield lowest.bit_length() - 1
        word ^= lowest


def bits_for(count: int) -> int:
    """The width of a word that numbers `count` things; at least 1."""
    return max(1, (count - 1).bit_length())


class Cube(NamedTuple):
    """The words that equal `value` on the bits of `care`. `value` is 0 on all other bits."""

    care: int
    value: int

    @classmethod
    def parse(cls, text: str) -> Cube:
        """From `0`, `1` and `-`, most significant bit first."""
        return cls(int(text.replace("0", "1").replace("-", "0"), 2), int(text.replace("-", "0"), 2))

    @classmethod
    def exact(cls, word: int, bits: int) -> Cube:
        return cls((1 << bits) - 1, word)

    def text(self, bits: int) -> str:
        return "".join("01"[self.value >> k & 1] if self.care >> k & 1 else "-" for k in range(bits))[::-1]

    def holds(self, word: int) -> bool:
        return word & self.care == self.value

    def meets(self, other: Cube) -> bool:
        return not (self.value ^ other.value) & self.care & other.care

    def merge(self, other: Cube) -> Cube:
        """The words common to two cubes that meet."""
        return Cube(self.care | other.care, self.value | other.value)

    def without(self, other: Cube) -> list[Cube]:
        """Cubes that do not overlap, and hold this cube's words outside `other`."""
        if not self.meets(other):
            return [self]
        pieces, (care, value) = [], self
        for bit in set_bits(other.care & ~care):
            care |= 1 << bit
            pieces.append(Cube(care, value | ~other.value & 1 << bit))
            value |= other.value & 1 << bit
        return pieces

    def literals(self) -> list[tuple[int, bool]]:
        """Each bit that matters, with the level it must have."""
        return [(bit, bool(self.value >> bit & 1)) for bit in set_bits(self.care)]


ANY = Cube(0, 0)


class Guard(NamedTuple):
    """The input words in any of `cubes`, which may overlap; or, if `negated`, in none of them.

    The complement of a few cubes can take exponentially many, so "otherwise" stays negated.
    """

    cubes: tuple[Cube, ...]
    negated: bool = False

    def holds(self, word: int) -> bool:
        for care, value in self.cubes:
            if word & care == value:
                return not self.negated
        return self.negated
