"""From a core, or any device of the link, to a board's bitstream."""

import hashlib
import logging
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from amaranth import Elaboratable, Module
from amaranth.lib import io

from boards import toolchain
from boards.catalog import Board
from boards.clocking import Clock, ClockSource, plan_baud, plan_clock, slower_clock
from boards.implementation import Implementation
from boards.link.devices import Device, core_device
from boards.link.gateware import Link
from boards.link.protocol import LinkSettings
from boards.pins.gateware import PinsTop
from boards.pins.pinmap import read_pin_map
from hdl.core import Core
from synth.errors import CheckFailed
from synth.model.alphabet import Alphabet

log = logging.getLogger(__name__)


class Remedies(NamedTuple):
    """What a user can try when a design is too large, and when it is too slow."""

    smaller: str
    faster: str


CORE_REMEDIES = Remedies(
    smaller="--optimize area, --neurons folded, a smaller --stride, or a larger board (see `slrnn boards`)",
    faster="--optimize speed",
)


class TimingMissed(CheckFailed):
    def __init__(self, mhz: float, clock: Clock, remedy: str) -> None:
        super().__init__(
            f"the design misses timing: it reaches {mhz:.1f} MHz and its clock is {clock.mhz:g} MHz; "
            f"try --clock {math.floor(mhz * 9.5) / 10:g}, {remedy}, or another --seed"
        )
        self.mhz = mhz


class LinkTop(Elaboratable):
    """The link on the board's UART pins."""

    def __init__(self, link: Link) -> None:
        self.link = link

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        uart = platform.request("uart", dir="-")
        m.submodules.link = self.link
        m.submodules.rx = rx = io.Buffer("i", uart.rx)
        m.submodules.tx = tx = io.Buffer("o", uart.tx)
        m.d.comb += self.link.rx.eq(rx.i), tx.o.eq(self.link.tx)
        return m


@dataclass(frozen=True)
class _Job:
    board: Board
    work: Path
    verilog: Mapping[str, str]
    seed: int
    remedies: Remedies

    def implement(self, design: Any, clock: Clock, link: LinkSettings | None) -> Implementation:
        board, work = self.board, self.work
        work.mkdir(parents=True, exist_ok=True)
        top = Module()
        top.submodules.clock = source = ClockSource(board, clock)
        top.submodules.design = design
        top.domains.sync = source.domain
        name = toolchain.synthesise(top, self.verilog, board, work)
        try:
            routed = toolchain.place_and_route(name, board, work, mhz=clock.mhz, seed=self.seed)
        except toolchain.ChipFull as full:
            raise CheckFailed(f"{full}; try {self.remedies.smaller}") from None
        if routed.mhz < clock.mhz:
            raise TimingMissed(routed.mhz, clock, self.remedies.faster)
        toolchain.pack(board, work)
        # No open tool turns an ECP5 bitstream back into a netlist, so the virtual board needs this one.
        netlists = [toolchain.PUBLISHED_NETLIST] if board.family == "ecp5" else []
        files = (board.bitstream, f"top.{toolchain.FAMILIES[board.family].constraints}", *netlists)
        return Implementation(
            board=board.name,
            cells=routed.cells,
            core_cells=routed.core_cells,
            available_cells=board.cells,
            rams=routed.rams,
            mhz=round(routed.mhz, 2),
            clock_mhz=round(clock.mhz, 6),
            files=files,
            sha256=hashlib.sha256((work / board.bitstream).read_bytes()).hexdigest(),
            link=link,
        )


def build_device(
    new_device: Callable[[], Device],
    board: Board,
    work: Path,
    *,
    identity: bytes,
    clock_mhz: float | None = None,
    usual_mhz: float | None = None,
    seed: int = 1,
    verilog: Mapping[str, str] | None = None,
    remedies: Remedies = CORE_REMEDIES,
) -> Implementation:
    """Put a device behind the link. `verilog` maps each module that it instantiates to its text.

    With no `clock_mhz` the clock is `usual_mhz` or the oscillator, slowed down if the design misses it.
    """
    job = _Job(board, work, verilog or {}, seed, remedies)
    clock = plan_clock(board, usual_mhz if clock_mhz is None else clock_mhz)
    design_id = int.from_bytes(identity[:4], "big")
    while True:
        device = new_device()
        baud, bit_clocks = plan_baud(board, clock)
        settings = LinkSettings(
            design_id=design_id,
            baud=baud,
            bit_clocks=bit_clocks,
            buffer_bytes=board.usb.buffer_bytes,
            traffic=device.traffic,
        )
        design = LinkTop(Link(device, design_id=design_id, bit_clocks=bit_clocks))
        try:
            return job.implement(design, clock, settings)
        except TimingMissed as missed:
            if clock_mhz is not None or (slower := slower_clock(board, missed.mhz)) is None:
                raise
            clock = slower
            log.warning("The design reaches %.1f MHz; building it again for %.3g MHz", missed.mhz, clock.mhz)


def build_bitstream(
    core: Core,
    board: Board,
    work: Path,
    *,
    identity: bytes,
    clock_mhz: float | None = None,
    pins: Path | None = None,
    seed: int = 1,
    alphabets: tuple[Alphabet, Alphabet] | None = None,
) -> Implementation:
    """Put a core behind the link, or on the pins that the file `pins` names.

    `alphabets`, the machine's inputs and outputs, let that file name symbols and labelled bits.
    """
    verilog = {core.name: core.verilog}
    if pins is None:
        return build_device(
            lambda: core_device(core),
            board,
            work,
            identity=identity,
            clock_mhz=clock_mhz,
            seed=seed,
            verilog=verilog,
        )
    clock = plan_clock(board, clock_mhz)
    design = PinsTop(core, read_pin_map(pins, core, board, clock.mhz, alphabets))
    return _Job(board, work, verilog, seed, CORE_REMEDIES).implement(design, clock, None)


def check_request(
    core: Core,
    board: Board,
    *,
    clock_mhz: float | None = None,
    pins: Path | None = None,
    alphabets: tuple[Alphabet, Alphabet] | None = None,
) -> None:
    """Raise at once the InputError that `build_bitstream` would raise for its clock or its pin map."""
    clock = plan_clock(board, clock_mhz)
    if pins is not None:
        read_pin_map(pins, core, board, clock.mhz, alphabets)
