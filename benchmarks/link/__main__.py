"""The link's cost, how busy it keeps the line, and what faults do to it.

All of it runs the real driver against real iCEBreaker bitstreams, in simulated time.
"""

import argparse
import random
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.harness.tables import header, row
from benchmarks.link.builds import build
from boards.catalog import load_board
from boards.implementation import Implementation
from boards.link.driver import Driver, LinkError
from sim.hil.compare import run_suite
from sim.hil.suites import Suite
from sim.virtual.bridge import Bridge
from sim.virtual.chip import Chip
from sim.virtual.line import SerialLine
from sim.virtual.noise import Fault, NoisyPort
from slrnn.options import Options
from synth.model.solution import Solution

BOARD = load_board("icebreaker")
FAULTS: list[list[Fault]] = [["drop"], ["flip"], ["insert"], ["drop", "flip", "insert"]]


def connect(folder: Path, built: Implementation, **bridge: Any) -> tuple[Bridge, Driver]:
    assert built.link
    port = Bridge(SerialLine(Chip(folder, BOARD), built.link.baud), **bridge)
    return port, Driver(port, built.link, clock=port.seconds)


def strings_of(solution: Solution, count: int, length: int, rng: random.Random) -> Suite:
    bits = solution.network.inputs.bits
    return Suite("random", [[rng.getrandbits(bits) for _ in range(length)] for _ in range(count)])


def throughput(name: str, folder: Path, solution: Solution, built: Implementation, length: int) -> None:
    """About one second of line time, from the first byte of the greeting to the last of the answers."""
    port, driver = connect(folder, built)
    traffic = driver.settings.traffic
    string_bytes = length * max(traffic.symbol_bytes, traffic.answer_bytes * traffic.answers_symbols) + 1
    suite = strings_of(solution, 300_000 // string_bytes, length, random.Random(1))
    result = run_suite(driver, solution, suite)
    if result.wrong or driver.retries or port.lost:
        raise SystemExit(f"{name}: {result.wrong} wrong, {driver.retries} retries, {port.lost} bytes lost")
    busy = max(port.sent, port.received) / port.line.slots
    rate = len(suite.strings) * length / port.seconds()
    row(name, length, built.cells - built.core_cells, f"{busy:.1%}", f"{rate:,.0f}")


def faults(folder: Path, solution: Solution, built: Implementation, rate: float, runs: int) -> None:
    for kinds in FAULTS:
        tally: Counter[str] = Counter()
        port, driver = connect(folder, built, latency_seconds=0.001, usb_seconds=0.0002)
        driver.timeout = 0.004
        for seed in range(runs):
            rng = random.Random(seed)
            driver.port = noisy = NoisyPort(port, kinds, rate, rng)
            try:
                wrong = run_suite(driver, solution, strings_of(solution, 40, 20, rng)).wrong
                tally["wrong" if wrong else "right"] += 1
            except LinkError:
                tally["gave up"] += 1
            tally["faults"] += noisy.faults
        counts = (tally[column] for column in ("faults", "right", "gave up", "wrong"))
        row(", ".join(kinds), f"{rate:g}", *counts)
        if tally["wrong"]:
            raise SystemExit("a fault changed a verdict")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("machines", nargs="*", help="more machines for the table of throughput")
    parser.add_argument("--runs", type=int, default=10, help="runs for each row of faults")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (patterns := Path(scratch, "words.regex")).write_text("[a-z]+@[a-z]+\n.*GET /\n")
        header("design", "symbols a string", "link cells", "line busy", "symbols a second")
        builds = {}
        for number, machine in enumerate(["parity", str(patterns), *arguments.machines]):
            folder = Path(scratch, str(number))
            builds[machine] = folder, *build(machine, BOARD, folder, Options())
            for length in 1000, 10:
                throughput(Path(machine).stem, *builds[machine], length)
        print()
        header("faults", "rate a byte", "struck", "runs right", "gave up", "wrong")
        for rate in 0.001, 0.004:
            faults(*builds["parity"], rate, arguments.runs)


if __name__ == "__main__":
    main()
