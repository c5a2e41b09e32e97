"""The cocotb side of the step core's bench. It runs inside the simulator, on the plan in its folder."""

import json
from pathlib import Path
from typing import Any

import cocotb
from cocotb.triggers import Timer

PLAN = json.loads(Path("plan.json").read_bytes())
KNOWN = str.maketrans("xzXZ", "0000")
UNKNOWN = str.maketrans("01xzXZ", "001111")


@cocotb.test()
@cocotb.parametrize(name=[cocotb.Param(name, name) for name in PLAN["tests"]])
async def core(dut: Any, name: str) -> None:
    """The harness plays a batch of clocks each time that `go` changes, which spares Python a call a clock."""
    batch, width = PLAN["batch"], PLAN["seen_bits"]
    pause = Timer(2 * batch + 1, "ns")
    await pause
    for number, packed in enumerate(PLAN["tests"][name]):
        stimulus, want, care = (int(text, 16) for text in packed)
        dut.stimulus.value = stimulus
        dut.go.value = str(dut.go.value) != "1"
        await pause
        seen = str(dut.seen.value)
        if wrong := (int(seen.translate(KNOWN), 2) ^ want | int(seen.translate(UNKNOWN), 2)) & care:
            clock = ((wrong & -wrong).bit_length() - 1) // width
            shown = seen[len(seen) - (clock + 1) * width :][:width]
            raise AssertionError(f"{name} clock {number * batch + clock} shows {shown}")
