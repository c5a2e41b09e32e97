"""A Mealy machine's output bits as single threshold gates over a state layer that is already there.

An output unit sees the state, the input and the recurrent neurons. Each of these *features* holds some
cells. A feature whose undecided cells all want the same level decides them, and outweighs whatever is
chosen later; this is a decision list, and so a threshold function. Where no feature decides anything,
one more recurrent neuron is added, which every later bit may use too.
"""

import random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from synth.search.grid import Grid
from synth.search.staircases.cover import Cover, Staircase

MAX_WEIGHT = 63
_DEPTHS = (16, 8, 4)
"""Rounds of a decision list. A round may double the weights, so the last depth always fits."""

Indices = NDArray[np.intp]


class OutputGate(NamedTuple):
    """`neurons` numbers the state layer's first, then those added here; `idle` weighs "no state neuron
    fires"."""

    bias: int
    states: dict[int, int]
    columns: dict[int, int]
    idle: int
    neurons: dict[int, int]


class _Round(NamedTuple):
    sign: int
    cells: Indices
    deciders: Indices


class Readout:
    """`added` collects the neurons that the gates need beyond `layer`."""

    def __init__(self, grid: Grid, layer: list[Staircase], tries: int, rng: random.Random) -> None:
        self.added: list[Staircase] = []
        self._grid, self._tries, self._rng = grid, tries, rng
        self._rows = np.array([cell.state for cell in grid.cells], np.intp)
        self._columns = np.array([cell.column for cell in grid.cells], np.intp)
        self._first_column = max(grid.states) + 1
        self._idle = self._first_column + len(grid.columns)
        self._layer_size = len(layer)
        firing = {
            (row, column): k
            for k, staircase in enumerate(layer)
            for step, (rows, _) in enumerate(staircase)
            for _, columns in staircase[: step + 1]
            for row in rows
            for column in columns
        }
        neurons = np.array([firing.get(cell[:2], -1) for cell in grid.cells], np.intp)
        groups = [self._rows, self._idle + 1 + neurons]
        if grid.exclusive:
            groups.append(self._first_column + self._columns)
        # Which cell has which feature, as two columns.
        self._holders = np.tile(np.arange(len(grid.cells)), len(groups))
        self._features = np.concatenate(groups)

    def gate(self, bit: int) -> OutputGate:
        cells = self._grid.cells
        wanted = np.array(
            [2 * (value >> bit & 1) - (care >> bit & 1) for *_, (care, value) in cells], np.int8
        )
        before = len(self.added), len(self._holders)
        for depth in _DEPTHS:
            del self.added[before[0] :]
            self._holders, self._features = self._holders[: before[1]], self._features[: before[1]]
            bias, weights = self._weigh(*self._decide(wanted.copy(), depth))
            if np.abs(weights).max() <= MAX_WEIGHT:
                break

        def between(first: int, last: int) -> dict[int, int]:
            return {int(k): int(weights[first + k]) for k in np.flatnonzero(weights[first:last])}

        states, columns = between(0, self._first_column), between(self._first_column, self._idle)
        return OutputGate(
            bias, states, columns, int(weights[self._idle]), between(self._idle + 1, len(weights))
        )

    @property
    def _feature_count(self) -> int:
        return self._idle + 1 + self._layer_size + len(self.added)

    def _decide(self, undecided: NDArray[np.int8], depth: int) -> tuple[list[_Round], bool]:
        """The decision list, and whether the cells that it leaves are high."""
        rounds: list[_Round] = []
        while (undecided > 0).any() and (undecided < 0).any():
            found = self._round(undecided) if len(rounds) < depth else None
            if found is not None:
                rounds.append(found)
                undecided[found.cells] = 0
            elif len(rounds) < depth and self._tries > 1:
                covers = [self._cover(undecided, sign).largest(self._tries, self._rng) for sign in (1, -1)]
                shares = [covers[0][0] / (undecided > 0).sum(), covers[1][0] / (undecided < 0).sum()]
                self._add(covers[int(np.argmax(shares))][1])
            else:
                sign = -1 if undecided.sum() > 0 else 1
                for staircase in self._cover(undecided, sign).fewest(self._tries, self._rng):
                    self._add(staircase)
                last = self._round(undecided, (sign,))
                assert last is not None
                return [*rounds, last], sign < 0
        return rounds, bool((undecided > 0).any())

    def _round(self, undecided: NDArray[np.int8], signs: tuple[int, ...] = (1, -1)) -> _Round | None:
        """The cells that features decide for the more fruitful level, each by its largest feature."""
        levels = undecided[self._holders]
        count = {s: np.bincount(self._features[levels == s], minlength=self._feature_count) for s in (1, -1)}
        rounds = []
        for sign in signs:
            deciding = (levels == sign) & (count[-sign][self._features] == 0)
            holders, features = self._holders[deciding], self._features[deciding]
            order = np.argsort(-count[sign][features], kind="stable")
            cells, firsts = np.unique(holders[order], return_index=True)
            rounds.append(_Round(sign, cells, features[order][firsts]))
        best = max(rounds, key=lambda found: len(found.cells) / (undecided == found.sign).sum())
        return best if len(best.cells) else None

    def _cover(self, undecided: NDArray[np.int8], sign: int) -> Cover:
        def cells(level: int) -> list[tuple[int, int]]:
            chosen = undecided == level
            return list(zip(self._rows[chosen].tolist(), self._columns[chosen].tolist(), strict=True))

        return Cover(cells(sign), cells(-sign) if self._grid.exclusive else None)

    def _add(self, staircase: Staircase) -> None:
        reach = np.full(self._first_column, -1)
        needed = np.full(len(self._grid.columns), len(staircase))
        for step, (rows, columns) in enumerate(staircase):
            reach[rows], needed[columns] = step, step
        cells = np.flatnonzero(reach[self._rows] >= needed[self._columns])
        self._holders = np.concatenate([self._holders, cells])
        self._features = np.concatenate([self._features, np.full(len(cells), self._feature_count)])
        self.added.append(staircase)

    def _weigh(self, rounds: list[_Round], rest_high: bool) -> tuple[int, Indices]:
        """From the last round to the first, each feature gets the least weight that wins its cells."""
        bias, weights = rest_high - 1, np.zeros(self._feature_count, np.intp)
        for sign, cells, deciders in reversed(rounds):
            sums = bias + np.bincount(self._holders, weights[self._features])[cells].astype(np.intp)
            least = np.zeros_like(weights)
            np.maximum.at(least, deciders, -sums if sign > 0 else sums + 1)
            weights += sign * least
        return bias, weights
