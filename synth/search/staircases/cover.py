"""Covering cells with the shapes that one first-order neuron can fire on.

A neuron that adds a weight for the state to a weight for the input fires on a staircase: with the
columns in some order, each row takes the first so many. A rectangle is a staircase of one step.
"""

import heapq
import random
from collections.abc import Iterable, Iterator

from synth.model.words import set_bits

Staircase = list[tuple[list[int], list[int]]]
"""Steps, each with its rows and its columns. A row takes the columns of its step and of all before."""

_FEW = 48


class Cover:
    """Cells to be covered. Without `forbidden`, staircases hold no other cell and do not overlap;
    with it, they may hold any cell but those."""

    def __init__(
        self, wanted: Iterable[tuple[int, int]], forbidden: Iterable[tuple[int, int]] | None = None
    ) -> None:
        self._columns_of: dict[int, list[int]] = {}
        for row, column in wanted:
            self._columns_of.setdefault(row, []).append(column)
        self._rows = list(self._columns_of)
        place = {row: k for k, row in enumerate(self._rows)}
        self._wanted = _masks((place[row], c) for row, columns in self._columns_of.items() for c in columns)
        self._forbidden = None
        if forbidden is not None:
            self._forbidden = _masks((place[row], column) for row, column in forbidden if row in place)

    def fewest(self, tries: int, rng: random.Random) -> list[Staircase]:
        """The best of several greedy covers, all but the first of them perturbed."""
        best = list(self._greedy(None))
        for _ in range(tries - 1):
            if len(best) > 1:
                best = min(best, list(self._greedy(rng)), key=len)
        return [self._steps(path) for path in best]

    def largest(self, tries: int, rng: random.Random) -> tuple[int, Staircase]:
        """The staircase found that holds most of the cells, and how many it holds."""
        firsts = sorted(self._wanted, key=lambda column: -self._wanted[column].bit_count())
        paths = (
            self._descend(self._wanted, firsts[k % len(firsts)], rng if k >= len(firsts) else None)
            for k in range(tries)
        )
        counted = ((sum((rows & self._wanted[c]).bit_count() for c, rows in path), path) for path in paths)
        count, path = max(counted, key=lambda pair: pair[0])
        return count, self._steps(path)

    def _greedy(self, rng: random.Random | None) -> Iterator[list[tuple[int, int]]]:
        left = dict(self._wanted)
        luck = {column: 1 + 2 * rng.random() if rng else 1 for column in left}
        tallest = [(-rows.bit_count() * luck[column], column) for column, rows in left.items()]
        heapq.heapify(tallest)
        while tallest:
            height, first = heapq.heappop(tallest)
            if (now := -left[first].bit_count() * luck[first]) > height:
                if now:
                    heapq.heappush(tallest, (now, first))
                continue
            path = self._descend(left, first, rng)
            for column, rows in path:
                left[column] &= ~rows
            yield path

    def _descend(self, left: dict[int, int], first: int, rng: random.Random | None) -> list[tuple[int, int]]:
        """Columns in order, each with the rows that still take it."""

        def allowed(column: int) -> int:
            return left[column] if self._forbidden is None else ~self._forbidden.get(column, 0)

        def promise(column: int) -> float:
            gain = (alive & left[column]).bit_count()
            lost = (alive & ~allowed(column)).bit_count()
            return gain / (lost + 0.001) * (1 + rng.random() if rng else 1)

        alive = left[first] if self._forbidden is None else allowed(first) & ((1 << len(self._rows)) - 1)
        path = [(first, alive)]
        nearby: Iterable[int] = left
        if len(left) > _FEW and alive.bit_count() < len(left):
            nearby = dict.fromkeys(c for k in _ones(alive) for c in self._columns_of[self._rows[k]])
        candidates = [column for column in nearby if column != first]
        while candidates := [column for column in candidates if alive & left[column]]:
            free = [column for column in candidates if not alive & ~allowed(column)]
            taken = dict.fromkeys(free or [max(candidates, key=promise)])
            alive &= allowed(next(iter(taken)))
            path += [(column, alive) for column in taken]
            candidates = [column for column in candidates if column not in taken]
        return path

    def _steps(self, path: list[tuple[int, int]]) -> Staircase:
        steps: Staircase = []
        columns = []
        for (column, rows), (_, further) in zip(path, [*path[1:], (0, 0)], strict=True):
            columns.append(column)
            if rows != further:
                steps.append(([self._rows[k] for k in _ones(rows & ~further)], columns))
                columns = []
        return steps


def _masks(cells: Iterable[tuple[int, int]]) -> dict[int, int]:
    """For each column, its rows as bits. Built from bytes, since or-ing long integers is quadratic."""
    columns: dict[int, list[int]] = {}
    for row, column in cells:
        columns.setdefault(column, []).append(row)
    masks = {}
    for column, rows in columns.items():
        data = bytearray(max(rows) // 8 + 1)
        for row in rows:
            data[row >> 3] |= 1 << (row & 7)
        masks[column] = int.from_bytes(data, "little")
    return masks


def _ones(mask: int) -> Iterable[int]:
    if mask.bit_count() < _FEW:
        return set_bits(mask)
    return [k for k, digit in enumerate(reversed(bin(mask))) if digit == "1"]
