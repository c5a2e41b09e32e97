"""Sets of input words as decision diagrams, so that a wide word is never enumerated.

Sets are canonical and hashable: `&`, `|`, `^`, `~` and `==` mean what they mean on sets, and
`satisfiable()` tells that one is not empty. They live in this process and cannot be pickled.
"""

import os
import random
from collections.abc import Iterable
from functools import lru_cache

from oxidd.bcdd import BCDDFunction, BCDDManager

from synth.errors import InputError
from synth.model.words import ANY, MAX_WORD_BITS, Cube, Guard, set_bits

WordSet = BCDDFunction

MAX_NODES = 1 << 23
MAX_COVER_CUBES = 20_000

# OxiDD reserves 1 GiB of stack unless told otherwise; our recursion is MAX_WORD_BITS deep.
os.environ.setdefault("OXIDD_STACK_SIZE", str(8 << 20))
_manager = BCDDManager(MAX_NODES, 1 << 18, 1)
_manager.add_vars(MAX_WORD_BITS)

EVERYTHING = _manager.true()
NOTHING = _manager.false()


def bit_high(bit: int) -> WordSet:
    # High bits come first in the order, which keeps ranges of symbols and bytes small.
    return _manager.var(MAX_WORD_BITS - 1 - bit)


def _top_bit(words: WordSet) -> int:
    """The highest bit that the set depends on, or -1."""
    variable = words.node_var()
    return -1 if variable is None else MAX_WORD_BITS - 1 - variable


def _halves(words: WordSet, bit: int) -> tuple[WordSet, WordSet]:
    """The set with `bit` low, and with it high; no higher bit may matter to it."""
    both = words.cofactors() if _top_bit(words) == bit else None
    return (words, words) if both is None else (both[1], both[0])


def union(sets: Iterable[WordSet]) -> WordSet:
    total = NOTHING
    for words in sets:
        total |= words
    return total


@lru_cache(maxsize=1 << 16)
def of_cube(cube: Cube) -> WordSet:
    words = EVERYTHING
    for bit, level in cube.literals():
        words &= bit_high(bit) if level else ~bit_high(bit)
    return words


@lru_cache(maxsize=1 << 16)
def of_guard(guard: Guard) -> WordSet:
    words = union(map(of_cube, guard.cubes))
    return ~words if guard.negated else words


def of_mask(mask: int, bits: int) -> WordSet:
    """Word w is in the set if bit w of the mask is high."""
    return union(of_cube(Cube.exact(word, bits)) for word in set_bits(mask))


def support(words: WordSet) -> int:
    """A mask of the bits that the set depends on."""
    mask, seen, pending = 0, set(), [words]
    while pending:
        node = pending.pop()
        if node not in seen and (both := node.cofactors()) is not None:
            seen.add(node)
            mask |= 1 << _top_bit(node)
            pending += both
    return mask


def lowest_word(words: WordSet) -> int:
    """The least word of a set that is not empty."""
    word = 0
    while (bit := _top_bit(words)) >= 0:
        low, high = _halves(words, bit)
        words = low if low.satisfiable() else high
        word |= (words != low) << bit
    return word


def random_word(words: WordSet, bits: int, rng: random.Random) -> int:
    """Any word of a set that is not empty."""
    word = rng.getrandbits(bits)
    while (bit := _top_bit(words)) >= 0:
        halves = _halves(words, bit)
        if not halves[word >> bit & 1].satisfiable():
            word ^= 1 << bit
        words = halves[word >> bit & 1]
    return word


def cover(words: WordSet, at_most: WordSet | None = None, limit: int = MAX_COVER_CUBES) -> tuple[Cube, ...]:
    """Irredundant prime cubes that hold all of `words` and stay inside `at_most` (Minato and Morreale)."""
    known: dict[tuple[WordSet, WordSet], tuple[list[Cube], WordSet]] = {}

    def between(lower: WordSet, upper: WordSet) -> tuple[list[Cube], WordSet]:
        if not lower.satisfiable():
            return [], NOTHING
        if upper.valid():
            return [ANY], EVERYTHING
        if (lower, upper) not in known:
            bit = max(_top_bit(lower), _top_bit(upper))
            (lower0, lower1), (upper0, upper1) = _halves(lower, bit), _halves(upper, bit)
            low, done0 = between(lower0 & ~upper1, upper0)
            high, done1 = between(lower1 & ~upper0, upper1)
            either, done = between(lower0 & ~done0 | lower1 & ~done1, upper0 & upper1)
            cubes = [Cube(care | 1 << bit, value) for care, value in low]
            cubes += [Cube(care | 1 << bit, value | 1 << bit) for care, value in high] + either
            if len(cubes) > limit:
                raise InputError(f"a condition on the inputs needs more than {limit:,} cubes")
            known[lower, upper] = cubes, bit_high(bit).ite(done1, done0) | done
        return known[lower, upper]

    return tuple(between(words, words if at_most is None else at_most)[0])


def cubes_of(guard: Guard) -> tuple[Cube, ...]:
    return cover(of_guard(guard)) if guard.negated else guard.cubes


@lru_cache(maxsize=1 << 16)
def guard_for(words: WordSet) -> Guard:
    """A guard for the set: its own cubes, unless its complement has far fewer."""
    for limit in (16, 256, MAX_COVER_CUBES):
        for negated in (False, True):
            try:
                return Guard(cover(~words if negated else words, limit=limit), negated)
            except InputError as error:
                refusal = error
    raise refusal
