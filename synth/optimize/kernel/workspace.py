"""The one record that the compiled search works in, and the way of a circuit into and out of it.

Nodes are numbered: 0, which is always low and fills unused pins; the input bits; room for latches;
then the ends (a load for each latch, advance, restart, the outputs); then inner LUTs.
"""

import mmap
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from synth.model.words import MAX_WORD_BITS
from synth.optimize.circuit import LUT_PINS, MAX_INNER_LUTS, Circuit, Lut
from synth.optimize.kernel.lanes import WORDS, Net
from synth.optimize.table import BLOCK_ROWS, MAX_ROWS, MAX_STATES, Levels, Table

SPARE_LATCHES = 8
MAX_LATCHES = MAX_STATES + SPARE_LATCHES
SPARE_NODES = 64
MAX_NODES = 3 + 2 * MAX_WORD_BITS + 2 * MAX_LATCHES + MAX_INNER_LUTS

# A latch's level in a state.
EITHER = 2

# Slots. A signal takes two: the rows on which it can be low, and can be high. A node has two such
# pairs, so that a trial can be undone. A demand also takes two: the rows that need low, and high.
DEMANDS = 4 * MAX_NODES
LEAVING = DEMANDS + 2 * MAX_NODES
ENTERING = LEAVING + MAX_STATES
CLASHES = ENTERING + MAX_STATES
GOAL = CLASHES + 2 * (1 << LUT_PINS) + 2
SUBGOAL = GOAL + 2
WRONG = SUBGOAL + 2
ACTIVE = WRONG + 1
SLOTS = ACTIVE + 1 | 1  # odd, which spreads the blocks over the cache

_SCALARS = [
    *("blocks", "states", "moore", "first_latch", "first_load", "advance", "first_inner", "depth_limit"),
    *("fixed_codes", "size", "spare", "before", "touches", "low_entries", "high_entries"),
    *("cells", "late", "tight", "best_size", "best_late"),
]

# Numba's cache sees changes to an entry's own file and to its argument types, but not to what it calls.
# So a field is named after all the kernel's text.
_REVISION = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))

LAYOUT = np.dtype(
    [
        ("sets", np.uint64, (MAX_ROWS // BLOCK_ROWS, SLOTS, WORDS)),
        (f"revision_{_REVISION}", np.uint64),
        ("random", np.uint64),
        *((name, np.int64) for name in _SCALARS),
        *((name, np.float64) for name in ("tightness", "energy", "best_cost")),
        ("pins", np.uint16, (MAX_NODES, LUT_PINS)),
        ("truth", np.uint16, MAX_NODES),
        ("slot", np.uint16, MAX_NODES),
        ("order", np.uint16, MAX_NODES),  # the `size` LUTs in use, in evaluation order
        ("unused", np.uint16, MAX_NODES),  # `spare` inner nodes
        ("readers", np.uint16, MAX_NODES),
        ("level", np.uint8, MAX_NODES),  # LUTs on the longest path to a node, itself included
        ("height", np.uint8, MAX_NODES),  # and on the longest path from it
        ("reads_input", np.uint8, MAX_NODES),
        ("marked", np.uint8, MAX_NODES),
        ("changed", np.uint8, MAX_NODES),
        ("touched", np.uint16, MAX_NODES),
        ("queue", np.uint16, MAX_NODES),
        ("offered", np.uint16, (3, MAX_NODES)),
        ("offers", np.int64, 3),
        ("draft", np.uint16, (2, LUT_PINS)),
        ("nearby", np.uint16, 32),
        ("code", np.uint8, (MAX_LATCHES, MAX_STATES)),
        ("old_code", np.uint8, MAX_STATES),
        ("best_order", np.uint16, MAX_NODES),
        ("best_pins", np.uint16, (MAX_NODES, LUT_PINS)),
        ("best_truth", np.uint16, MAX_NODES),
        ("best_code", np.uint8, (MAX_LATCHES, MAX_STATES)),
    ],
    align=True,
)


def _record() -> Net:
    """All zero, so that no result depends on an earlier one. Pages that stay untouched take no memory."""
    return np.frombuffer(mmap.mmap(-1, LAYOUT.itemsize, access=mmap.ACCESS_COPY), LAYOUT).view(np.recarray)[0]


def _store(net: Net, slot: int, sets: Sequence[int]) -> None:
    data = b"".join(rows.to_bytes(int(net.blocks) * BLOCK_ROWS // 8, "little") for rows in sets)
    words = np.frombuffer(data, "<u8").reshape(len(sets), net.blocks, WORDS)
    net.sets[: net.blocks, slot : slot + len(sets)] = words.swapaxes(0, 1)


def _store_table(net: Net, table: Table) -> None:
    net.blocks = table.blocks
    net.states, net.moore = len(table.leaving), table.machine.moore
    signals = [Levels(table.everything, 0), *table.inputs]
    _store(net, 0, [table.everything & ~rows for low, high in signals for rows in (high, low, 0, 0)])
    _store(net, LEAVING, table.leaving)
    _store(net, ENTERING, table.entering)
    demands = [Levels(0, table.moving), Levels(table.onward, 0), *table.outputs]
    _store(net, DEMANDS + 2 * net.advance, [rows for demand in demands for rows in demand])


def load(circuit: Circuit) -> Net:
    """The workspace with the circuit's structure; `simulate.refresh` then gives it values."""
    net, table, latches = _record(), circuit.table, len(circuit.codes)
    net.first_latch = 1 + len(table.inputs)
    room = latches if circuit.fixed_codes else min(latches + SPARE_LATCHES, MAX_LATCHES)
    net.first_load, net.advance = net.first_latch + room, net.first_latch + 2 * room
    net.first_inner = net.advance + 2 + len(circuit.outputs)
    used = net.first_inner + len(circuit.inner)
    net.fixed_codes = circuit.fixed_codes
    _store_table(net, table)

    inner = range(net.first_inner, used)
    node_of = [*range(1, net.first_latch + latches), *inner]
    order = [*inner, *range(net.first_load, net.first_load + latches), *range(net.advance, net.first_inner)]
    luts = (*circuit.inner, *circuit.loads, circuit.advance, circuit.restart, *circuit.outputs)
    net.size, net.order[: len(order)] = len(order), order
    net.pins[order] = [[node_of[pin] for pin in lut.pins] + [0] * (LUT_PINS - len(lut.pins)) for lut in luts]
    net.truth[order] = [lut.truth for lut in luts]
    net.spare = min(MAX_INNER_LUTS - len(inner), SPARE_NODES + len(inner))
    net.unused[: net.spare] = np.arange(used, used + net.spare)[::-1]
    net.slot[:] = 4 * np.arange(MAX_NODES)
    net.reads_input[1 : net.first_latch] = 1
    for latch, (low, high) in enumerate(circuit.codes):
        net.code[latch, : net.states] = [
            0 if low >> s & 1 else 1 if high >> s & 1 else EITHER for s in range(net.states)
        ]
    return net


def best_circuit(net: Net, table: Table) -> Circuit:
    order: list[int] = net.best_order[: net.best_size].tolist()
    first_inner, first_load, advance = int(net.first_inner), int(net.first_load), int(net.advance)
    inner = [node for node in order if node >= first_inner]
    loads = sorted(node for node in order if node < advance)
    latches = [node - first_load + int(net.first_latch) for node in loads]
    signal_of = {node: k for k, node in enumerate([*range(1, net.first_latch), *latches, *inner])}
    luts = {}
    for node, row, truth in zip(
        order, net.best_pins[: len(order)].tolist(), net.best_truth[: len(order)].tolist(), strict=True
    ):
        pins = tuple(signal_of[pin] for pin in row if pin)
        luts[node] = Lut(pins, truth & ((1 << (1 << len(pins))) - 1))

    def states_at(node: int, level: int) -> int:
        flags = net.best_code[node - first_load, : net.states] == level
        return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")

    return Circuit(
        table=table,
        codes=tuple(Levels(states_at(node, 0), states_at(node, 1)) for node in loads),
        inner=tuple(luts[node] for node in inner),
        loads=tuple(luts[node] for node in loads),
        outputs=tuple(luts[node] for node in range(advance + 2, first_inner)),
        advance=luts[advance],
        restart=luts[advance + 1],
        fixed_codes=bool(net.fixed_codes),
    )
