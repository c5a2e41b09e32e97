"""A pattern's meaning, with flags, groups and greed gone.

An assertion sees only what kind of byte lies on each side of it, so it is a set of *contexts*:
a mask with a row for each kind before it, and in each row a bit for each kind after it.
"""

from dataclasses import dataclass
from enum import IntEnum
from itertools import chain

ALL_BYTES = (1 << 256) - 1


class Kind(IntEnum):
    WORD = 0
    NEWLINE = 1
    OTHER = 2
    EDGE = 3
    LAST_NEWLINE = 4
    """Only ever after an assertion: `$` also holds before a newline that ends the string."""


KINDS_BEFORE = (Kind.WORD, Kind.NEWLINE, Kind.OTHER, Kind.EDGE)
FULL_ROW = (1 << len(Kind)) - 1
_WORD_BYTES = sum(1 << byte for byte in range(128) if chr(byte).isalnum() or chr(byte) == "_")
BYTES_OF = {Kind.WORD: _WORD_BYTES, Kind.NEWLINE: 1 << 10, Kind.OTHER: ALL_BYTES ^ _WORD_BYTES ^ 1 << 10}


def context(before: Kind, after: Kind) -> int:
    return 1 << before * len(Kind) + after


def row(contexts: int, before: Kind) -> int:
    return contexts >> before * len(Kind) & FULL_ROW


def every_row(bits: int) -> int:
    return sum(bits << before * len(Kind) for before in KINDS_BEFORE)


ANYWHERE = every_row(FULL_ROW)


@dataclass(frozen=True)
class Byte:
    """Any one byte b for which bit b of `members` is set."""

    members: int


@dataclass(frozen=True)
class Assertion:
    contexts: int


@dataclass(frozen=True)
class Series:
    parts: tuple[Tree, ...]


@dataclass(frozen=True)
class Choice:
    parts: tuple[Tree, ...]


@dataclass(frozen=True)
class Repeat:
    """`most` is None where there is no bound."""

    part: Tree
    least: int
    most: int | None


Tree = Byte | Assertion | Series | Choice | Repeat


def positions(tree: Tree) -> int:
    """How many bytes the pattern names once its counts are written out."""
    match tree:
        case Byte():
            return 1
        case Assertion():
            return 0
        case Series(parts) | Choice(parts):
            return sum(map(positions, parts))
        case Repeat(part, least, most):
            return positions(part) * (max(least, 1) if most is None else most)


def repeat(part: Tree, least: int, most: int | None) -> Tree:
    if most == 0:
        return Series(())
    if not positions(part):
        return part if least else Series(())
    if isinstance(part, Repeat) and part.least <= 1:
        return Repeat(part.part, part.least * least, most and part.most and most * part.most)
    return Repeat(part, least, most)


def series(parts: list[Tree]) -> Tree:
    """Joins runs of one class: `.?.?.?` needs an arc between every two dots, `.{0,3}` only a chain."""
    joined: list[Tree] = []
    for part in chain(*(whole.parts if isinstance(whole, Series) else [whole] for whole in parts)):
        left, right = _counted(joined[-1] if joined else Series(())), _counted(part)
        if isinstance(right.part, Byte) and left.part == right.part:
            most = left.most and right.most and left.most + right.most
            joined[-1] = Repeat(right.part, left.least + right.least, most)
        else:
            joined.append(part)
    return joined[0] if len(joined) == 1 else Series(tuple(joined))


def _counted(tree: Tree) -> Repeat:
    return tree if isinstance(tree, Repeat) else Repeat(tree, 1, 1)
