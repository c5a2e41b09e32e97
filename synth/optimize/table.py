"""A machine as a flat table, in which a set of rows is the bits of one integer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from synth.model import wordsets
from synth.model.machine import Machine, Move
from synth.model.words import ANY, Cube, set_bits
from synth.model.wordsets import WordSet

BLOCK_ROWS = 512
MAX_ROWS = 16 * BLOCK_ROWS
MAX_STATES = 1024


class TooLarge(Exception):
    """The machine, or one circuit for it, is past a limit of the search; the message names it."""


class Row(NamedTuple):
    state: int
    cube: Cube
    target: int | None
    output: Cube


class Levels(NamedTuple):
    """The rows on which a signal is certainly low, and certainly high."""

    low: int
    high: int


@dataclass(frozen=True)
class Table:
    """The input bits that a row's cube leaves open are unknowns: a circuit must be right without them.

    That is what keeps a wide input word from being enumerated.
    """

    machine: Machine
    rows: tuple[Row, ...]

    @property
    def blocks(self) -> int:
        return max(1, -(-len(self.rows) // BLOCK_ROWS))

    @cached_property
    def everything(self) -> int:
        return (1 << len(self.rows)) - 1

    @cached_property
    def leaving(self) -> list[int]:
        return self._by_state(row.state for row in self.rows)

    @cached_property
    def entering(self) -> list[int]:
        return self._by_state(row.target for row in self.rows)

    @cached_property
    def moving(self) -> int:
        """The rows on which the state must change."""
        return sum(self.entering) & ~sum(map(int.__and__, self.leaving, self.entering, strict=True))

    @cached_property
    def onward(self) -> int:
        """The rows that lead elsewhere than to the start."""
        return sum(self.entering) & ~self.entering[self.machine.start]

    @cached_property
    def inputs(self) -> list[Levels]:
        return _columns([row.cube for row in self.rows], self.machine.inputs.bits)

    @cached_property
    def outputs(self) -> list[Levels]:
        return _columns([row.output for row in self.rows], self.machine.outputs.bits)

    def _by_state(self, states: Iterable[int | None]) -> list[int]:
        sets = [0] * len(self.machine.states)
        for index, state in enumerate(states):
            if state is not None:
                sets[state] |= 1 << index
        return sets


def spread(code: Levels, rows_of: list[int]) -> Levels:
    """From the states in which a latch is low and high, the rows."""
    low, high = (sum(rows_of[state] for state in set_bits(states)) for states in code)
    return Levels(low, high)


def _columns(cubes: list[Cube], bits: int) -> list[Levels]:
    columns = [[0, 0] for _ in range(bits)]
    for index, cube in enumerate(cubes):
        for bit, level in cube.literals():
            columns[bit][level] |= 1 << index
    return [Levels(*column) for column in columns]


def tabulate(machine: Machine) -> Table:
    if len(machine.states) > MAX_STATES:
        raise TooLarge(f"it has more than {MAX_STATES:,} states")
    rows: list[Row] = []
    for state, moves in enumerate(machine.moves):
        if machine.moore:
            rows.append(Row(state, ANY, None, machine.state_outputs[state]))
        for cube, move in islice(_leaves(ANY, _by_effect(moves)), MAX_ROWS + 1):
            rows.append(Row(state, cube, move.target, move.output))
        if len(rows) > MAX_ROWS:
            raise TooLarge(f"its table has more than {MAX_ROWS:,} rows")
    return Table(machine, tuple(_refined(rows, machine)))


def _by_effect(moves: Iterable[Move]) -> list[tuple[WordSet, Move]]:
    """The words of each distinct pair of target and output."""
    joined: dict[tuple[int | None, Cube], tuple[WordSet, Move]] = {}
    for move in moves:
        if move.target is not None or move.output.care:
            words, _ = joined.get((move.target, move.output), (wordsets.NOTHING, move))
            joined[move.target, move.output] = words | wordsets.of_guard(move.guard), move
    return list(joined.values())


def _halves(cube: Cube, bit: int) -> tuple[Cube, Cube]:
    return Cube(cube.care | 1 << bit, cube.value), Cube(cube.care | 1 << bit, cube.value | 1 << bit)


def _leaves(cube: Cube, effects: list[tuple[WordSet, Move]]) -> Iterator[tuple[Cube, Move]]:
    """The leaves of a greedy decision tree. The sets in `effects` ignore the bits that `cube` fixes."""
    if not effects:
        return
    if effects[0][0].valid():
        yield cube, effects[0][1]
        return
    bits = 0
    for words, _ in effects:
        bits |= wordsets.support(words)

    def sides(bit: int) -> list[list[tuple[WordSet, Move]]]:
        high = wordsets.bit_high(bit)
        parts = ([((words & side).exists(high), move) for words, move in effects] for side in (~high, high))
        return [[part for part in side if part[0].satisfiable()] for side in parts]

    splits = {bit: sides(bit) for bit in set_bits(bits)}
    best = min(splits, key=lambda bit: sum(map(len, splits[bit])))
    for half, side in zip(_halves(cube, best), splits[best], strict=True):
        yield from _leaves(half, side)


def _refined(rows: list[Row], machine: Machine) -> list[Row]:
    """Split rows until the last block is full: with fewer unknowns, more circuits are seen to be right."""
    room = -len(rows) % BLOCK_ROWS
    read = [0] * len(machine.states)
    anywhere = 0
    for row in rows:
        read[row.state] |= row.cube.care
        anywhere |= row.cube.care
    for wanted in (read, [anywhere] * len(read)):
        for bit in set_bits(anywhere):
            finer: list[Row] = []
            for row in rows:
                shows_state = machine.moore and row.target is None
                if room and not shows_state and (wanted[row.state] & ~row.cube.care) >> bit & 1:
                    finer += [row._replace(cube=half) for half in _halves(row.cube, bit)]
                    room -= 1
                else:
                    finer.append(row)
            rows = finer
    return rows
