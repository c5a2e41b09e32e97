"""Choosing a design's clock and baud rate, and the gateware that makes that clock."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from amaranth import ClockDomain, ClockSignal, Const, Elaboratable, Instance, Module, ResetSignal, Signal
from amaranth.lib import io
from amaranth.lib.cdc import FFSynchronizer

from boards.catalog import Board
from synth.errors import InputError

MIN_MHZ, MAX_MHZ = 0.1, 275.0
MIN_PLL_MHZ = 16
NEAR_ENOUGH = 0.03
MAX_DIVIDED_MHZ = {"ice40": 32, "ecp5": 100}
MIN_BIT_CLOCKS = 4
MAX_BAUD_ERROR = 0.004
# An iCE40's block RAM reads zero for about 3 µs after configuration; this is five times that.
START_UP_MICROSECONDS = 15


class Pll(NamedTuple):
    """The three dividers of a PLL, as ratios."""

    reference: int
    feedback: int
    output: int


class Clock(NamedTuple):
    """The oscillator, through the PLL if there is one, divided by `divider`."""

    mhz: float
    pll: Pll | None = None
    divider: int = 1


def _pll_settings(board: Board) -> Iterator[tuple[float, Pll]]:
    """Each output frequency, within the ranges that icepll and ecppll allow the phase detector and VCO."""
    if board.family == "ice40":
        for reference in range(1, int(board.oscillator_mhz / 10) + 1):
            for feedback in range(1, 129):
                if 533 <= (vco := board.oscillator_mhz / reference * feedback) <= 1066:
                    outputs = (1 << shift for shift in range(1, 7))
                    yield from (
                        (vco / n, Pll(reference, feedback, n)) for n in outputs if vco / n >= MIN_PLL_MHZ
                    )
    else:
        for reference in range(1, int(board.oscillator_mhz / 3.125) + 1):
            for feedback in range(1, 81):
                # The feedback is taken after the output divider, which so only centres the VCO.
                if 10 <= (mhz := board.oscillator_mhz / reference * feedback) <= MAX_MHZ:
                    yield mhz, Pll(reference, feedback, round(600 / mhz))


def plan_clock(board: Board, mhz: float | None) -> Clock:
    """The clock nearest to `mhz`, or else the oscillator. Logic divides the PLL's output only if it must."""
    if mhz is None:
        return Clock(board.oscillator_mhz)
    if not MIN_MHZ <= mhz <= MAX_MHZ:
        raise InputError(f"--clock must be from {MIN_MHZ:g} to {MAX_MHZ:g} MHz, not {mhz:g}")
    clocks = []
    for source, pll in [(board.oscillator_mhz, None), *_pll_settings(board)]:
        divider = max(1, round(source / mhz))
        if divider == 1 or source <= MAX_DIVIDED_MHZ[board.family]:
            clocks.append(Clock(source / divider, pll, divider))

    def rank(clock: Clock) -> tuple[float, bool, float]:
        error = round(abs(clock.mhz / mhz - 1), 9)
        return max(error, NEAR_ENOUGH), clock.pll is not None and clock.divider > 1, error

    return min(clocks, key=rank)


def slower_clock(board: Board, reached_mhz: float) -> Clock | None:
    """A clock for a design that reached only so much, with some to spare: the next placement will differ."""
    # A multiple of 3 MHz keeps the link at its fastest.
    if (mhz := 0.94 * reached_mhz // 3 * 3) > max(board.oscillator_mhz, MIN_PLL_MHZ):
        return plan_clock(board, mhz)
    divider = math.ceil(1.1 * board.oscillator_mhz / reached_mhz)
    mhz = board.oscillator_mhz / divider
    return Clock(mhz, divider=divider) if mhz >= MIN_MHZ else None


def plan_baud(board: Board, clock: Clock) -> tuple[int, int]:
    """The fastest baud rate that both the FTDI bridge and the clock can make, and the clocks a bit."""
    # FTDI bridges divide 3 MHz by 1, by 1.5, or by any number of eighths from 2 up.
    for eighths in [8, 12, *range(16, 1 << 17)]:
        baud = 24e6 / eighths
        bit_clocks = round(ratio := clock.mhz * 1e6 / baud)
        near = abs(bit_clocks / ratio - 1) <= MAX_BAUD_ERROR
        if near and baud <= board.baud and bit_clocks >= MIN_BIT_CLOCKS:
            return round(baud), bit_clocks
    raise InputError(f"no baud rate suits a clock of {clock.mhz:g} MHz")


class ClockSource(Elaboratable):
    """Drives `domain`, and holds it in reset until the PLL has locked and block RAM is awake."""

    def __init__(self, board: Board, clock: Clock) -> None:
        self.board, self.clock = board, clock
        self.domain = ClockDomain("sync")

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        source, locked = self._source(m, platform)
        if self.clock.divider > 1:
            m.domains.fast = fast = ClockDomain(reset_less=True, local=True)
            count, divided = Signal(range(self.clock.divider)), Signal()
            m.d.comb += fast.clk.eq(source)
            m.d.fast += count.eq(count + 1), divided.eq(count < self.clock.divider // 2)
            with m.If(count == self.clock.divider - 1):
                m.d.fast += count.eq(0)
            source = divided
        m.d.comb += ClockSignal().eq(source)

        wait_bits = max(2, math.ceil(math.log2(START_UP_MICROSECONDS * self.clock.mhz)))
        waited = Signal(wait_bits + 1, reset_less=True)
        with m.If(locked & ~waited[-1]):
            m.d.sync += waited.eq(waited + 1)
        m.d.comb += ResetSignal().eq(~waited[-1])
        return m

    def _source(self, m: Module, platform: Any) -> tuple[Any, Any]:
        """The oscillator or the PLL's output, and whether it is steady."""
        pad, pll = platform.request(platform.default_clk, dir="-"), self.clock.pll
        output, lock, locked = Signal(), Signal(), Signal()
        if pll and self.board.pll == "SB_PLL40_PAD":
            reference = {"i_PACKAGEPIN": pad.io}
        else:
            m.submodules.oscillator = oscillator = io.Buffer("i", pad)
            if pll is None:
                return oscillator.i, Const(1)
            reference = {"i_REFERENCECLK" if self.board.family == "ice40" else "i_CLKI": oscillator.i}
        if self.board.family == "ice40":
            settings = {
                "p_FEEDBACK_PATH": "SIMPLE",
                "p_DIVR": pll.reference - 1,
                "p_DIVF": pll.feedback - 1,
                "p_DIVQ": pll.output.bit_length() - 1,
                "p_FILTER_RANGE": 1,  # for a phase detector below 17 MHz
                "i_RESETB": Const(1),
                "i_BYPASS": Const(0),
                "o_PLLOUTGLOBAL": output,
            }
        else:
            settings = {
                "a_ICP_CURRENT": "12",
                "a_LPF_RESISTOR": "8",
                "a_MFG_ENABLE_FILTEROPAMP": "1",
                "a_MFG_GMCREF_SEL": "2",
                "p_FEEDBK_PATH": "CLKOP",
                "p_CLKOP_ENABLE": "ENABLED",
                "p_CLKI_DIV": pll.reference,
                "p_CLKFB_DIV": pll.feedback,
                "p_CLKOP_DIV": pll.output,
                "p_CLKOP_CPHASE": pll.output // 2,
                "i_RST": Const(0),
                "i_STDBY": Const(0),
                "i_CLKFB": output,
                "o_CLKOP": output,
            }
        m.submodules.pll = Instance(self.board.pll, o_LOCK=lock, **reference, **settings)
        m.submodules.lock = FFSynchronizer(lock, locked)
        return output, locked
