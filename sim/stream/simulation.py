"""Runs the stream bench on a core's Verilog."""

import random
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from hdl.core import Core
from sim.runner import Simulator, run_bench
from synth.files import replace_file
from synth.model.patterns import Patterns
from synth.model.solution import Solution
from synth.regex.neurons import automaton_of
from synth.regex.samples import automaton_strings, sample_strings

TESTS = 3
RESET_CASES = 8
MAX_STRINGS, MAX_BEATS = 240, 6000


class Case(NamedTuple):
    string: bytes
    verdicts: int


def sample_cases(solution: Solution, stride: int, rng: random.Random) -> list[Case]:
    """Matches and near misses, judged by the solution's patterns, or else by its network."""
    source = solution.source
    if isinstance(source, Patterns):
        strings = _first_beats(sample_strings(source, MAX_STRINGS, rng), stride)
        return [Case(string, source.verdict(string)) for string in strings]
    automaton = automaton_of(solution.network)
    strings = _first_beats(automaton_strings(automaton, range(256), MAX_STRINGS, rng), stride)
    return list(map(Case, strings, automaton.judge(strings), strict=True))


def _first_beats(samples: list[list[int]], stride: int) -> list[bytes]:
    before = accumulate((len(sample) // stride + 1 for sample in samples), initial=0)
    return [bytes(sample) for sample, beats in zip(samples, before, strict=False) if beats < MAX_BEATS]


def simulate(
    core: Core,
    cases: Sequence[Case],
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
