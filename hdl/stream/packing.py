"""Cuts the gates of a beat into look-up tables of four inputs, the unit in which delay is counted.

Signals that are known early are combined first, so that few wait in pipeline registers.
"""

import heapq
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from hdl.stream.gates import TRUE, Field, Gate, Held, Operator, Table, loops_in_order
from hdl.stream.unroll import Beat

LUT_INPUTS = 4
COPIES, SHORT = 4, 3
"""A gate of up to SHORT inputs is repeated in up to COPIES tables rather than given its own."""
REACH = 1
"""Signals that are known this many levels apart may still share a table."""
GAP = 3
"""Signals that would wait this many levels are first combined, so that only one does."""
LOOK_AHEAD = 8


class Formula(NamedTuple):
    """The function of a table. An operand that is a number names a cell."""

    operator: Operator
    operands: tuple[Formula | int, ...]


class Latch(NamedTuple):
    number: int


class Cell(NamedTuple):
    """A latch reads its next value; anything else reads its operands."""

    function: Formula | Field | Table | Latch | bool
    reads: tuple[int, ...]

    @property
    def is_lut(self) -> bool:
        return isinstance(self.function, Formula | Table)

    @property
    def width(self) -> int:
        return self.function.width if isinstance(self.function, Field) else 1


@dataclass(frozen=True)
class Netlist:
    """Cells 0 and 1 are the constants. A cell comes after those it reads, unless it is a latch."""

    cells: list[Cell]
    verdicts: list[int]


class _Part(NamedTuple):
    """Logic that fits one table and has none yet. `level` counts the tables before it."""

    level: int
    reads: frozenset[int]
    value: Formula | int
    offset: int = 0
    """Where in the beat it looks. Neighbours share a table, which other patterns can then often use."""


def pack(beat: Beat) -> Netlist:
    """Where a loop comes out more than one table long, all that it reads is given tables of its own."""
    netlist = _pack(beat, [])
    cells, slow = netlist.cells, set[object]()
    for loop in map(set, loops_in_order([list(cell.reads) for cell in cells])):
        tables = {number for number in loop if cells[number].is_lut}
        if any(tables.intersection(cells[number].reads) for number in tables):
            slow.update(cells[number].function for number in loop - tables)
    held = [node for node in beat.gates.nodes if isinstance(node, Held) and Latch(node.index) in slow]
    return _pack(beat, [gate for node in held for gate in node.after]) if held else netlist


def _pack(beat: Beat, apart: list[int]) -> Netlist:
    packer = _Packer(beat, apart)
    for number in sorted(packer.readers):
        packer.add(number)
    for held, value in beat.following.items():
        latch, following = packer.cell_of(held), packer.cell_of(value)
        packer.cells[latch] = packer.cells[latch]._replace(reads=(following,))
    return Netlist(packer.cells, [packer.cell_of(verdict) for verdict in beat.verdicts])


def _count_readers(beat: Beat, apart: list[int]) -> Counter[int]:
    roots = [*beat.following, *beat.following.values(), *beat.verdicts, *apart]
    readers = Counter(dict.fromkeys(roots, COPIES + 1))
    for number in reversed(range(len(beat.gates.nodes))):
        if readers[number]:
            node = beat.gates.nodes[number]
            readers.update(
                node.operands if isinstance(node, Gate) else [node.field] if isinstance(node, Table) else []
            )
    return readers


class _Packer:
    def __init__(self, beat: Beat, apart: list[int]) -> None:
        self.nodes, self.readers = beat.gates.nodes, _count_readers(beat, apart)
        self.cells = [Cell(False, ()), Cell(True, ())]
        self.tables: dict[Formula, int] = {}
        self.parts = {constant: _Part(0, frozenset(), constant) for constant in range(TRUE + 1)}
        self.operands: dict[int, list[_Part]] = {}
        """For a gate, its operands with those of the gates that it has swallowed."""

    def add(self, number: int) -> None:
        match node := self.nodes[number]:
            case Field():
                self.parts[number] = self._new(
                    Cell(node, ()), 0, node.offset * (1 if node.port == "tdata" else 8)
                )
            case Table(field, truth):
                bits = self.cell_of(field)
                self.parts[number] = self._new(Cell(Table(bits, truth), (bits,)), 1, self.parts[field].offset)
            case Held(index, after):
                known = [self._part(gate) for gate in after if self.readers[gate]]
                level = max([part.level + isinstance(part.value, Formula) for part in known], default=0)
                self.parts[number] = self._new(Cell(Latch(index), ()), level)
            case Gate(operator, operands):
                self.operands[number] = [
                    part for operand in operands for part in self._offered(operand, operator)
                ]

    def _offered(self, number: int, operator: Operator) -> list[_Part]:
        """What a gate of the given kind gets when it reads a node."""
        node, readers = self.nodes[number], self.readers[number]
        if isinstance(node, Gate):
            inner = self.operands[number]
            small = sum(len(part.reads) for part in inner) <= SHORT and readers <= COPIES
            if readers > 1 and not small:
                return [self._closed(self._part(number))]
            if node.operator == operator:
                return inner
        return [self._part(number)]

    def cell_of(self, number: int) -> int:
        (cell,) = self._closed(self._part(number)).reads or [number]
        return cell

    def _part(self, number: int) -> _Part:
        if number not in self.parts:
            node = self.nodes[number]
            assert isinstance(node, Gate)
            self.parts[number] = self._tree(node.operator, self.operands[number])
        return self.parts[number]

    def _new(self, cell: Cell, level: int, offset: int = 0) -> _Part:
        self.cells.append(cell)
        return _Part(level, frozenset([len(self.cells) - 1]), len(self.cells) - 1, offset)

    def _closed(self, part: _Part) -> _Part:
        if isinstance(part.value, int):
            return part
        if part.value not in self.tables:
            self.tables[part.value] = len(self.cells)
            self.cells.append(Cell(part.value, tuple(sorted(part.reads))))
        return _Part(
            part.level + 1, frozenset([self.tables[part.value]]), self.tables[part.value], part.offset
        )

    def _tree(self, operator: Operator, parts: list[_Part]) -> _Part:
        waiting = [
            (part.level, -len(part.reads), k, part)
            for k, part in enumerate(sorted(dict.fromkeys(parts), key=lambda part: part.offset))
        ]
        heapq.heapify(waiting)
        while True:
            if len(waiting) <= LUT_INPUTS:
                whole = _joined(operator, [entry[-1] for entry in waiting])
                early = {
                    cell for *_, part in waiting if part.level + GAP <= whole.level for cell in part.reads
                }
                if len(whole.reads) <= LUT_INPUTS and len(early) < 2:
                    return whole
            level, _, order, group = heapq.heappop(waiting)
            passed: list[tuple[int, int, int, _Part]] = []
            while (
                waiting
                and waiting[0][0] <= level + REACH
                and len(passed) < LOOK_AHEAD
                and len(group.reads) < LUT_INPUTS
            ):
                entry = heapq.heappop(waiting)
                if len(group.reads | entry[-1].reads) <= LUT_INPUTS:
                    group = _joined(operator, [group, entry[-1]])
                else:
                    passed.append(entry)
            group = self._closed(group)
            for entry in [*passed, (max(group.level, level + 1), -1, order, group)]:
                heapq.heappush(waiting, entry)


def _joined(operator: Operator, parts: list[_Part]) -> _Part:
    if len(parts) == 1:
        return parts[0]
    operands: list[Formula | int] = []
    for _, _, value, _ in parts:
        operands += value.operands if isinstance(value, Formula) and value.operator == operator else [value]
    ordered = sorted(set(operands), key=lambda operand: (isinstance(operand, Formula), repr(operand)))
    reads = frozenset[int]().union(*(part.reads for part in parts))
    return _Part(
        max(part.level for part in parts),
        reads,
        Formula(operator, tuple(ordered)),
        max(part.offset for part in parts),
    )
