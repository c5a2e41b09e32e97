"""Rows over bit vectors, which may overlap where they agree, into moves that do not overlap."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from synth.errors import InputError
from synth.model.machine import Move
from synth.model.words import Cube, Guard
from synth.model.wordsets import MAX_NODES, NOTHING, WordSet, guard_for, lowest_word, of_guard, union

MAX_OUTCOMES = 1 << 14
"""Distinct moves that one state's overlapping rows may combine into."""

Outcome = tuple[int | None, Cube]
_Part = tuple[Outcome, WordSet]


class Row(NamedTuple):
    cube: Cube
    target: int | None
    output: Cube
    line: int | None


class _Contradiction(Exception):
    def __init__(self, word: int) -> None:
        self.word = word


def moves_of(rows: Sequence[Row], state: str, bits: int, path: Path) -> tuple[Move, ...]:
    """One move for each outcome. Where rows overlap, each adds what it specifies."""
    cubes: dict[Outcome, list[Cube]] = defaultdict(list)
    for cube, target, output, _ in rows:
        cubes[target, output].append(cube)
    moves = tuple([Move(Guard(tuple(group)), target, output) for (target, output), group in cubes.items()])
    try:
        if not overlap(moves):
            return moves
        parts = _combined([((target, output), of_guard(guard)) for guard, target, output in moves])
        return tuple(Move(guard_for(words), target, output) for (target, output), words in parts)
    except _Contradiction as found:
        raise _contradiction(rows, found.word, state, bits, path) from None
    except MemoryError:
        cause = f"the conditions need a decision diagram of more than {MAX_NODES:,} nodes, or more memory"
    except InputError as error:
        cause = error.cause
    raise InputError(f"in state {state!r}, {cause}", path, rows[0].line)


def overlap(moves: Sequence[Move]) -> bool:
    seen = NOTHING
    for move in moves:
        words = of_guard(move.guard)
        if (seen & words).satisfiable():
            return True
        seen |= words
    return False


def _agree(first: Outcome, second: Outcome) -> bool:
    return (first[0] == second[0] or None in (first[0], second[0])) and first[1].meets(second[1])


def _combined(parts: list[_Part]) -> list[_Part]:
    """Parts that do not overlap. Joining halves keeps the work near the size of the result."""
    if len(parts) == 1:
        return parts
    left, right = _combined(parts[: len(parts) // 2]), _combined(parts[len(parts) // 2 :])
    joined: dict[Outcome, WordSet] = defaultdict(lambda: NOTHING)
    for own, other in ((left, right), (right, left)):
        outside = ~union(words for _, words in other)
        for outcome, words in _within(own, outside):
            joined[outcome] |= words
    for first, second, both in _meeting(left, right):
        if not _agree(first, second):
            raise _Contradiction(lowest_word(both))
        joined[second[0] if first[0] is None else first[0], first[1].merge(second[1])] |= both
        if len(joined) > MAX_OUTCOMES:
            raise InputError(f"the overlapping rows combine in more than {MAX_OUTCOMES:,} ways")
    return list(joined.items())


def _within(parts: list[_Part], bound: WordSet) -> list[_Part]:
    return [(outcome, both) for outcome, words in parts if (both := words & bound).satisfiable()]


def _meeting(left: list[_Part], right: list[_Part]) -> Iterator[tuple[Outcome, Outcome, WordSet]]:
    right = _within(right, union(words for _, words in left))
    if len(left) == 1:
        yield from ((left[0][0], outcome, words) for outcome, words in right)
    elif right:
        yield from _meeting(left[: len(left) // 2], right)
        yield from _meeting(left[len(left) // 2 :], right)


def _contradiction(rows: Sequence[Row], word: int, state: str, bits: int, path: Path) -> InputError:
    distinct = {(row.target, row.output): row for row in reversed(rows) if row.cube.holds(word)}
    taken = sorted(distinct.values(), key=lambda row: row.line or 0)
    first, second = next(
        (a, b)
        for k, b in enumerate(taken)
        for a in taken[:k]
        if not _agree((a.target, a.output), (b.target, b.output))
    )
    what = "next states" if first.output.meets(second.output) else "outputs"
    other = "another" if first.line is None else f"line {first.line}"
    cause = (
        f"this row contradicts {other}: in state {state!r}, on the input {word:0{bits}b}, their {what} differ"
    )
    return InputError(cause, path, second.line)
