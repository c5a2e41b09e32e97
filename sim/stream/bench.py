"""The cocotb tests of a stream core, driven by cocotbext-axi. `sim.stream.simulation` starts them."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge, SimTimeoutError, with_timeout
from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSink, AxiStreamSource

PLAN = json.loads(Path("plan.json").read_bytes())
PERIOD_NS = 10
PATIENCE = 50
"""Clocks allowed for each beat and each stage, far more than any pause takes."""

Case = tuple[bytes, int]


class Bench:
    """Each test takes its own `share` of the plan's strings."""

    def __init__(self, dut: Any, share: int) -> None:
        self.dut, self.latency, self.stride = dut, PLAN["latency"], len(dut.s_axis_tkeep)
        self.rng = random.Random(f"{PLAN['seed']} {share}")
        self.cases = [(bytes.fromhex(text), int(verdicts, 16)) for text, verdicts in PLAN["shares"][share]]
        dut.rst.value = 0
        self.source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), dut.clk, dut.rst)
        self.sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), dut.clk, dut.rst)
        self.source.log.disabled = self.sink.log.disabled = True
        Clock(dut.clk, PERIOD_NS, unit="ns").start(start_high=False)

    def send(self, cases: list[Case]) -> None:
        for k, (string, _) in enumerate(cases):
            spare = -len(string) % self.stride if string else self.stride
            # The bytes that are not kept would often complete a match, or undo one.
            unkept = (cases[k - 1][0][-spare:] + self.rng.randbytes(spare))[:spare]
            self.source.send_nowait(AxiStreamFrame(string + unkept, tkeep=[1] * len(string) + [0] * spare))

    async def expect(self, cases: list[Case]) -> None:
        for string, wanted in cases:
            clocks = PATIENCE * (len(string) // self.stride + self.latency + 1)
            try:
                frame = await with_timeout(self.sink.recv(), clocks * PERIOD_NS, "ns")
            except SimTimeoutError:
                raise AssertionError(f"no result came for {string!r}") from None
            got = int.from_bytes(frame.tdata, "little")
            assert got == wanted, f"on {string!r} the core gives {got:#b}, not {wanted:#b}"
        self.sink.clear_pause_generator()
        self.sink.pause = False
        await ClockCycles(self.dut.clk, self.latency + 3)
        assert self.sink.empty(), "the core gave more results than it had strings"

    def pauses(self) -> Iterator[bool]:
        """In bursts, some longer than the pipeline."""
        while True:
            yield from [False] * self.rng.randint(1, 8)
            yield from [True] * self.rng.choice([1, 1, 1, 2, 3, self.latency + 1])


@cocotb.test()
async def full_rate_from_power_up(dut: Any) -> None:
    bench = Bench(dut, 0)
    bench.send(bench.cases)
    results = cocotb.start_soon(bench.expect(bench.cases))
    ends = [False] * bench.latency
    while not results.done():
        await RisingEdge(dut.clk)
        assert dut.s_axis_tready.value == 1, "the core stalled while its results were being taken"
        assert dut.m_axis_tvalid.value == ends[-bench.latency], f"the latency is not {bench.latency}"
        ends.append(dut.s_axis_tvalid.value == 1 and dut.s_axis_tlast.value == 1)
    await results


@cocotb.test()
async def idle_clocks_and_back_pressure(dut: Any) -> None:
    bench = Bench(dut, 1)
    bench.source.set_pause_generator(bench.pauses())
    bench.sink.set_pause_generator(bench.pauses())
    bench.send(bench.cases)
    await bench.expect(bench.cases)


@cocotb.test()
async def reset_in_the_middle_of_strings(dut: Any) -> None:
    bench = Bench(dut, 2)
    for k, case in enumerate(bench.cases):
        bench.sink.pause = bool(k % 2)
        bench.send([case, bench.rng.choice(bench.cases)])
        await ClockCycles(dut.clk, bench.rng.randint(2, 3 + len(case[0]) // bench.stride + bench.latency))
        bench.source.clear()
        dut.rst.value = 1
        await RisingEdge(dut.clk)
        dut.rst.value = 0
        bench.sink.clear()
        bench.sink.pause = False
        bench.send([case])
        await bench.expect([case])
