"""The cocotb side of the engine's bench. It runs inside the simulator, on the plan in its folder."""

import json
import random
from pathlib import Path
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, FallingEdge

PLAN = json.loads(Path("plan.json").read_bytes())


async def load(dut: Any, image: bytes) -> None:
    falling = FallingEdge(dut.clk)
    dut.load__begin.value = 1
    await falling
    dut.load__begin.value, dut.load__valid.value = 0, 1
    for byte in image:
        dut.load__data.value = byte
        await falling
    dut.load__valid.value = 0
    await falling


async def run(dut: Any, string: Any, rng: random.Random) -> int:
    """Check every step's latches and output. Returns the clocks from the reset to the last answer."""
    falling, words = FallingEdge(dut.clk), string["words"]
    offered, taken, stepped, answered, clocks, silence = False, 0, 0, 0, 1, 0
    while answered < len(words) - string["abandoned"]:
        offered = taken < len(words) and (offered or rng.random() >= string["pauses"])
        dut.i__valid.value, dut.i__payload.value = offered, words[taken] if offered else rng.getrandbits(8)
        if offered and dut.i__ready.value:
            offered, taken = False, taken + 1
        await falling
        if dut.stepped.value:
            assert stepped < taken, "a step with no word"
            got, wanted = int(dut.latches.value), string["latches"][stepped]
            assert got == wanted, f"step {stepped} leaves the latches {got:#x}, not {wanted:#x}"
            stepped += 1
        if dut.o__valid.value:
            assert answered < stepped, "an answer with no step"
            got, wanted = int(dut.o__payload.value), string["outputs"][answered]
            assert got == wanted, f"step {answered} gives the output {got:#x}, not {wanted:#x}"
            answered, silence = answered + 1, 0
        clocks, silence = clocks + 1, silence + 1
        assert silence < PLAN["patience"], f"step {answered} gives no answer"
    dut.i__valid.value = 0
    return clocks


@cocotb.test()
@cocotb.parametrize(name=[cocotb.Param(name, name) for name in PLAN["tests"]])
async def engine(dut: Any, name: str) -> None:
    """No reset comes before a test's first string: the load alone must start the network."""
    test, rng, clocks = PLAN["tests"][name], random.Random(PLAN["seed"]), []
    dut.rst.value = dut.i__valid.value = dut.load__valid.value = dut.load__begin.value = 0
    Clock(dut.clk, 10, "ns", impl="gpi").start(start_high=False)
    await ClockCycles(dut.clk, 2, rising=False)
    await load(dut, bytes.fromhex(test["image"]))
    for number, string in enumerate(test["strings"]):
        if number:
            dut.rst.value = 1
            await FallingEdge(dut.clk)
            dut.rst.value = 0
        clocks.append(await run(dut, string, rng))
    Path(f"{name}.clocks").write_text(json.dumps(clocks))
