"""The stream core for a matcher, with its proof and its bench."""

import random
from pathlib import Path

from hdl.core import Core
from hdl.stream.core import StreamCore
from hdl.stream.file import stream_file
from sim.runner import Simulator, files_to_keep
from sim.stream import proof, simulation
from slrnn.options import Options
from slrnn.stages.cores import Entry, Files
from synth.errors import InputError
from synth.model.patterns import Patterns
from synth.model.solution import Solution

DEPTHS = {None: None, "speed": 1, "balanced": 2, "area": 4}
"""The tables between registers that each goal of --optimize asks for."""


def component(solution: Solution, options: Options) -> StreamCore:
    if options.neurons == "accumulator":
        raise InputError("a stream core's neurons are folded; --neurons accumulator needs --core step")
    options.refuse(["register_outputs", "state_port"], "a stream core; add --core step")
    return StreamCore(solution.network, stride=options.stride, depth=DEPTHS[options.optimize])


def generate(solution: Solution, name: str, options: Options) -> Core:
    return stream_file(solution, name, component(solution, options))


def neuron_form(solution: Solution, options: Options) -> str:
    return "folded"


def prove(solution: Solution, core: Core, work: Path) -> Entry:
    registers = proof.prove(solution.network, core, work)
    summary = "The Verilog gives the network's verdicts on every string, under any back-pressure and resets."
    return {"summary": summary, "registers": registers, "stages": core.latency}


def simulate(
    solution: Solution, core: Core, options: Options, work: Path, simulator: Simulator, waves: bool
) -> tuple[Entry, Files]:
    cases = simulation.sample_cases(solution, core.stride, random.Random(options.seed))
    waveform = simulation.simulate(core, cases, work, seed=options.seed, simulator=simulator, waves=waves)
    matches = sum(case.verdicts != 0 for case in cases)
    judge = "patterns" if isinstance(solution.source, Patterns) else "network"
    summary = (
        f"{len(cases)} strings, {matches} of them matches, agree with the {judge} over AXI4-Stream: "
        "at full rate, with back-pressure and across resets."
    )
    entry = {
        "summary": summary,
        "simulator": simulator,
        "strings": len(cases),
        "matches": matches,
        "tests": simulation.TESTS,
        "waves": waveform and waveform.name,
    }
    return entry, files_to_keep(work, waveform)
