"""A mapped circuit: what the search starts from and what it returns."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from synth.optimize.table import Levels, Table

MAX_INNER_LUTS = 6500
LUT_PINS = 4
CONTROL_PINS = 2
"""The LUT that drives the flip-flops' enable pins, or their reset pins, also reads `rst` and `en`."""

# An iCE40UP5K, from nextpnr's timing reports.
CLOCK_TO_OUT_NS = 1.39
PIN_NS = 1.22
FAST_PIN_NS = 0.85
WIRE_NS = 1.65
SPREAD_NS = 0.05
CONTROL_NS = 0.7


class Lut(NamedTuple):
    """Bit m of `truth` is the output while pin k carries bit k of m."""

    pins: tuple[int, ...]
    truth: int

    def inverse(self) -> Lut:
        return Lut(self.pins, self.truth ^ ((1 << (1 << len(self.pins))) - 1))


LOW = Lut((), 0)
HIGH = Lut((), 1)


@dataclass(frozen=True, kw_only=True)
class Circuit:
    """Signals are numbered: the input bits, then the latches, then `inner`, which is in evaluation order.

    `codes` gives, for each latch, the states in which it is low and high; in any other it may be either.
    A step changes nothing unless `advance` is high. Then the latches return to the start state's code
    if `restart` is high, and else take `loads`. At most one of the two is not constant. Nothing reads
    these LUTs or `outputs`, so that each shares a logic cell with the flip-flop behind it.
    """

    table: Table
    codes: tuple[Levels, ...]
    inner: tuple[Lut, ...]
    loads: tuple[Lut, ...]
    outputs: tuple[Lut, ...]
    advance: Lut = HIGH
    restart: Lut = LOW
    fixed_codes: bool = False
    """Whether the search must leave the latches and their codes as they are."""

    @cached_property
    def has_room_for_enable(self) -> bool:
        """Whether each load can also read `en` and its own latch, so that no enable pin need be driven."""
        latches = enumerate(self.loads, len(self.table.inputs))
        roomy = all(len({*load.pins, latch}) < LUT_PINS for latch, load in latches)
        return roomy and not self.advance.pins and not self.restart.pins

    @property
    def cells(self) -> int:
        controls = (not self.has_room_for_enable) + bool(self.restart.pins)
        return len(self.inner) + len(self.loads) + len(self.outputs) + controls

    def _longest(self, through: Callable[[list[float]], float], control: float, idle: float) -> float:
        arrivals = [0.0] * (len(self.table.inputs) + len(self.codes))

        def arrival(lut: Lut) -> float:
            return through(sorted((arrivals[pin] for pin in lut.pins), reverse=True) or [0.0])

        for lut in self.inner:
            arrivals.append(arrival(lut))
        controls = [arrival(lut) + control for lut in (self.advance, self.restart) if lut.pins]
        return max(idle, *controls, *map(arrival, (*self.loads, *self.outputs)))

    @cached_property
    def depth(self) -> int:
        """The LUTs on the longest path; the slow way to an enable or reset pin counts as one more."""
        return int(self._longest(lambda pins: pins[0] + 1, 1, 1))

    @cached_property
    def delay(self) -> float:
        """An estimate of the shortest clock period, in ns. Wires grow longer as the circuit grows."""
        hop = WIRE_NS + SPREAD_NS * math.sqrt(self.cells)

        def through(pins: list[float]) -> float:
            return hop + max([pins[0] + FAST_PIN_NS, *(later + PIN_NS for later in pins[1:2])])

        enable = 0 if self.has_room_for_enable else 2 * hop + PIN_NS + CONTROL_NS / 2
        return CLOCK_TO_OUT_NS + self._longest(through, hop + CONTROL_NS, enable)
