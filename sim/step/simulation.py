"""Holding a step core against its source under cocotb."""

import re
from dataclasses import dataclass
from pathlib import Path

from hdl.core import Core
from hdl.latches import latch_name
from hdl.step import error_shape
from sim.runner import Simulator, run_bench
from sim.step.harness import CONTENTS_FILE, Harness, Seen
from sim.step.oracle import Oracle
from sim.step.plan import Clock, Planner, Tests
from synth.errors import CheckFailed
from synth.files import replace_file
from synth.model.solution import Solution


@dataclass(frozen=True)
class Simulation:
    clocks: dict[str, int]
    """For each test that passed."""
    every_transition: bool
    waves: Path | None


def simulate(
    solution: Solution,
    core: Core,
    work: Path,
    *,
    seed: int = 1,
    simulator: Simulator = "icarus",
    waves: bool = False,
    watch_latches: bool = True,
) -> Simulation:
    """Raises CheckFailed with the string on which the core first goes wrong."""
    oracle = Oracle(solution, watch_latches)
    tests = Planner(solution, core, oracle, seed).tests()
    return _Bench(solution, core, oracle, lane_bits=0).run(tests, work, simulator, waves)


def simulate_errors(
    solution: Solution,
    instrumented: Core,
    work: Path,
    *,
    error: int,
    seed: int = 1,
    simulator: Simulator = "icarus",
    watch_latches: bool = True,
) -> Simulation:
    """c3b in the circuit: the same answers with errors of up to ±`error` in all sums."""
    if not 0 <= error <= solution.epsilon + 1:
        raise ValueError(f"error must be from 0 to {solution.epsilon + 1}, not {error}")
    oracle = Oracle(solution, watch_latches)
    tests = Planner(solution, instrumented, oracle, seed).error_tests(error)
    bench = _Bench(solution, instrumented, oracle, lane_bits=error_shape(solution.epsilon).width)
    return bench.run(tests, work, simulator, waves=False)


class _Bench:
    """For tests that are already planned, so that the oracle has numbered all their latch contents."""

    def __init__(self, solution: Solution, core: Core, oracle: Oracle, lane_bits: int) -> None:
        self._network, self._core, self._oracle = solution.network, core, oracle
        self._harness = Harness(core, len(self._network.latches), oracle.contents, lane_bits)

    def run(self, tests: Tests, work: Path, simulator: Simulator, waves: bool) -> Simulation:
        harness, source = self._harness, work / "bench.v"
        replace_file(source, self._core.verilog + harness.verilog())
        replace_file(work / CONTENTS_FILE, harness.table())
        batches = {name: harness.batches(clocks) for name, clocks in tests.items()}
        try:
            wave_file = run_bench(
                "sim.step.bench",
                [source],
                harness.top,
                work,
                tests=len(tests),
                plan={"batch": harness.batch, "seen_bits": harness.seen_bits, "tests": batches},
                simulator=simulator,
                waves=waves,
            )
        except CheckFailed as failure:
            if not (found := re.search(r"(\w+) clock (\d+) shows (\w+)", str(failure))):
                raise
            test, number, bits = found.groups()
            story = self._explain(tests[test][int(number)], harness.unpacked(bits))
            raise CheckFailed(f"the simulation failed in the test {test}: {story}") from None
        clocks = {name: len(clocks) for name, clocks in tests.items()}
        return Simulation(clocks, self._oracle.machine is not None, wave_file)

    def _explain(self, clock: Clock, seen: Seen) -> str:
        inputs, outputs = self._network.inputs, self._network.outputs
        after = f'after the string "{inputs.show_string(clock.string[: clock.done])}"'
        if seen.astray is not None and clock.latches is not None:
            level = int(seen.astray in self._oracle.contents[clock.latches])
            when = "after a reset" if clock.resumed else after
            return f"{when} the latches hold the wrong contents: {latch_name(seen.astray)} is not {level}"
        got = seen.output if seen.output.strip("01") else outputs.show(int(seen.output, 2))
        if not (self._network.moore or self._core.registered_outputs):
            after += f", with {inputs.show(clock.word)} on i,"
        return f"{after} the output is {got}, not {outputs.show(clock.output)}"
