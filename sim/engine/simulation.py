"""Holding the engine's Verilog against the software network."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hdl.engine.file import NAME
from sim.runner import Simulator, run_bench
from synth.engine.shape import Shape
from synth.engine.weights import weights_of
from synth.files import replace_file
from synth.model.network import Network


class Run(NamedTuple):
    """A string. On the share `pauses` of clocks no new word is offered, and the reset or load that follows
    comes while the last `abandoned` words are unanswered."""

    words: Sequence[int]
    pauses: float = 0.0
    abandoned: int = 0


class Case(NamedTuple):
    network: Network
    runs: Sequence[Run]


class Simulated(NamedTuple):
    """For each case, the clocks that each run took, from its reset to its last answer."""

    clocks: dict[str, list[int]]
    waves: Path | None


def simulate(
    shape: Shape,
    verilog: str,
    cases: Mapping[str, Case],
    work: Path,
    *,
    seed: int = 1,
    simulator: Simulator = "icarus",
    waves: bool = False,
) -> Simulated:
    """Load each case into the one engine in turn. Raises CheckFailed at the first wrong latch or output."""
    tests = {
        name: {
            "image": weights_of(network, shape, name).image().hex(),
            "strings": [_expected(network, run) for run in runs],
        }
        for name, (network, runs) in cases.items()
    }
    replace_file(source := work / f"{NAME}.v", verilog)
    waveform = run_bench(
        "sim.engine.bench",
        [source],
        NAME,
        work,
        tests=len(cases),
        plan={"tests": tests, "seed": seed, "patience": 2 * shape.neurons + 1000},
        simulator=simulator,
        waves=waves,
    )
    return Simulated({name: json.loads((work / f"{name}.clocks").read_text()) for name in cases}, waveform)


def _expected(network: Network, run: Run) -> dict[str, Any]:
    contents, latches, outputs = network.start, [], []
    for word in run.words:
        contents, output, _ = network.step(contents, word)
        latches.append(sum(1 << k for k in contents))
        outputs.append(output)
    return run._asdict() | {"latches": latches, "outputs": outputs}
