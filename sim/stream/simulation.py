"""Runs the stream bench on a core's Verilog."""

from collections.abc import Sequence
from pathlib import Path

from hdl.core import Core
from sim.runner import Simulator, run_bench
from synth.files import replace_file

TESTS = 3
RESET_CASES = 8


def simulate(
    core: Core,
    cases: Sequence[tuple[bytes, int]],
    work: Path,
    *,
    seed: int,
    simulator: Simulator = "icarus",
    waves: bool = False,
) -> Path | None:
    """Checks each string's verdicts; returns the waveform file if `waves` asks for one."""
    rows = [(string.hex(), f"{verdicts:x}") for string, verdicts in cases]
    matching = [row for row in rows if row[1] != "0"]
    shares = [rows[::2], rows[:1] + rows[1::2], (matching or rows)[:RESET_CASES]]
    replace_file(source := work / f"{core.name}.v", core.verilog)
    return run_bench(
        "sim.stream.bench",
        [source],
        core.name,
        work,
        tests=TESTS,
        plan={"latency": core.latency, "seed": seed, "shares": shares},
        simulator=simulator,
        waves=waves,
    )
