"""The stream core as an Amaranth component."""

import operator
from collections import defaultdict
from functools import reduce
from itertools import pairwise
from typing import Any

from amaranth import Cat, Const, Module, ResetSignal, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hdl.core import check_stride
from hdl.stream.gates import Field, Table
from hdl.stream.packing import Formula, Latch, pack
from hdl.stream.schedule import schedule
from hdl.stream.unroll import unroll
from synth.errors import InputError
from synth.model.network import Network
from synth.model.wordsets import guard_for, of_mask
from synth.regex.neurons import automaton_of

BLOCK_SIZE = 64
"""Registers to an `always` block. Yosys takes time in the square of a block's size."""


class StreamCore(wiring.Component):
    """Runs a matcher network over AXI4-Stream packets, `stride` bytes a clock.

    1. A packet is a string, its first byte in `s_axis_tdata[0:8]`. Only its last beat may be partial,
       with the low bytes kept; the empty string is one beat that keeps none.
    2. Each string gives one result beat, `latency` clocks after its last beat. Bit k is output k of the
       network; the bits that pad it to whole bytes are 0.
    3. The whole pipeline stands still while a result is offered and not taken, and only then.
    4. Reset drops every string and result in the core, and any beat offered during it.

    `depth` is the number of four-input tables wanted between registers; by default the fewest with
    which the core fits an iCE40UP5K. The attribute of that name is what the network's loops allowed.
    """

    def __init__(self, network: Network, *, stride: int = 1, depth: int | None = None) -> None:
        check_stride(stride)
        if depth is not None and depth < 1:
            raise InputError(f"depth must be at least 1, not {depth}")
        if network.inputs.bits != 8 or network.inputs.symbols or not network.moore:
            raise InputError("a stream core needs a matcher that reads bytes; use --core step")
        try:
            automaton = automaton_of(network)
        except InputError as error:
            raise InputError(f"a stream core needs a matcher, but {error.cause}; use --core step") from None
        self.network, self.stride = network, stride
        self._netlist = pack(unroll(automaton, stride, len(network.output_units)))
        self._schedule = schedule(self._netlist, depth)
        self.latency, self.depth = self._schedule.latency, self._schedule.depth
        super().__init__(
            {
                "s_axis_tvalid": In(1),
                "s_axis_tready": Out(1),
                "s_axis_tdata": In(8 * stride),
                "s_axis_tkeep": In(stride),
                "s_axis_tlast": In(1),
                "m_axis_tvalid": Out(1),
                "m_axis_tready": In(1),
                "m_axis_tdata": Out(-(-len(network.output_units) // 8) * 8),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, stages = Module(), range(1, self.latency + 1)
        # For the beat in each stage: latches take it, then start afresh, and it gives a result. Reset is
        # a beat in every stage that only starts them afresh, which spares the latches a reset of their own.
        step = [self.s_axis_tvalid, *(Signal(name=f"step{k}", reset_less=True) for k in stages[:-1])]
        clear = [self.s_axis_tlast, *(Signal(name=f"clear{k}", reset_less=True) for k in stages[:-1])]
        done = [self.s_axis_tvalid & self.s_axis_tlast, *(Signal(name=f"done{k}") for k in stages)]
        path = _Datapath(m, self)
        verdicts = [path.at(cell, self.latency) for cell in self._netlist.verdicts]
        m.d.comb += [
            self.s_axis_tready.eq(self.m_axis_tready | ~done[-1]),
            self.m_axis_tvalid.eq(done[-1]),
            self.m_axis_tdata.eq(Cat(verdicts)),
        ]
        with m.If(self.s_axis_tready):
            for flags in (step, clear, done):
                m.d.sync += [later.eq(earlier) for earlier, later in pairwise(flags)]
        with m.If(ResetSignal()):
            m.d.sync += [flag.eq(1) for flag in step[1:] + clear[1:]]
        for stage in stages:
            for copies in _blocks(path.registers[stage]):
                m.submodules += (block := Module())
                with block.If(self.s_axis_tready):
                    block.d.sync += copies
            for latches in _blocks(path.latches[stage]):
                m.submodules += (block := Module())
                with block.If(self.s_axis_tready & step[stage]):
                    with block.If(clear[stage]):
                        block.d.sync += [latch.eq(latch.init) for latch, _ in latches]
                    with block.Else():
                        block.d.sync += [latch.eq(following) for latch, following in latches]
        return m


def _blocks(registers: list[Any]) -> list[list[Any]]:
    return [registers[start : start + BLOCK_SIZE] for start in range(0, len(registers), BLOCK_SIZE)]


class _Datapath:
    """The signals of the netlist. The proof reads a register's role and stage from its name."""

    def __init__(self, m: Module, core: StreamCore) -> None:
        self.cells, self.stages = core._netlist.cells, core._schedule.stages
        self.registers: dict[int, list[Any]] = defaultdict(list)
        self.latches: dict[int, list[tuple[Signal, Value]]] = defaultdict(list)
        self.names: list[str] = []
        self.copies: list[list[Value]] = []
        for number, cell in enumerate(self.cells):
            stage, name = self.stages[number], self._name(number)
            match cell.function:
                case bool(level):
                    value = Const(level, 1)
                case Field(port, offset, width):
                    value = getattr(core, f"s_axis_{port}")[offset : offset + width]
                case Latch(index):
                    value = Signal(
                        name=f"latch{stage}_{name}", init=core.network.latches[index].init, reset_less=True
                    )
                case Table(field, truth):
                    value = Signal(name=name)
                    m.d.comb += value.eq(_look_up(self.at(field, stage), truth))
                case Formula() as formula:
                    value = Signal(name=name)
                    m.d.comb += value.eq(self._formula(formula, stage))
            self.names.append(name)
            self.copies.append([value])
        for number, cell in enumerate(self.cells):
            if isinstance(cell.function, Latch):
                stage = self.stages[number]
                self.latches[stage].append((self.at(number, stage), self.at(cell.reads[0], stage)))

    def _name(self, number: int) -> str:
        match self.cells[number].function:
            case Field("tkeep", lane):
                return f"keep{lane}"
            case Field("tlast"):
                return "last"
            case Field(_, offset):
                return f"byte{offset // 8}_{'high' if offset % 8 else 'low'}"
            case Table(field, truth) if truth.bit_count() == 1:
                return f"{self.names[field]}_is_{truth.bit_length() - 1:x}"
            case Table(field, truth):
                return f"{self.names[field]}_in_{truth:04x}"
            case Latch(index):
                return f"s{index}"
        return f"g{number}"

    def at(self, number: int, stage: int) -> Value:
        """A cell's value for the beat that is in `stage`."""
        copies, first = self.copies[number], self.stages[number]
        if isinstance(copies[0], Const):
            return copies[0]
        for later in range(first + len(copies), stage + 1):
            copies.append(Signal(len(copies[0]), name=f"stage{later}_{self.names[number]}", reset_less=True))
            self.registers[later].append(copies[-1].eq(copies[-2]))
        return copies[stage - first]

    def _formula(self, formula: Formula | int, stage: int) -> Value:
        if isinstance(formula, int):
            return self.at(formula, stage)
        operands = [self._formula(operand, stage) for operand in formula.operands]
        return reduce(operator.and_ if formula.operator == "and" else operator.or_, operands)


def _look_up(bits: Value, truth: int) -> Value:
    if len(bits) == 1:
        return ~bits
    # Comparisons, since synthesis would take a multiplexer of constants for a slow set and reset.
    guard, width = guard_for(of_mask(truth, len(bits))), len(bits)
    tests = [
        (bits if care.bit_count() == width else bits & Const(care, width)) == Const(value, width)
        for care, value in guard.cubes
    ]
    return ~reduce(operator.or_, tests) if guard.negated else reduce(operator.or_, tests)
