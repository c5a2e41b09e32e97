"""One solution on its way through the stages."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from slrnn.options import Options
from slrnn.results.folder import NETWORK, Outputs
from slrnn.results.summary import facts
from slrnn.stages.solving import solve
from slrnn.stages.sources import Spec
from synth import storage
from synth.allocation import bulk_allocation
from synth.model.solution import Solution

if TYPE_CHECKING:
    from hdl.core import Core
    from sim.runner import Simulator


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@bulk_allocation()
def outputs_of(solution: Solution) -> Outputs:
    saved = storage.dumps(solution).encode()
    return Outputs({NETWORK: saved}, facts(solution) | {"network_sha256": _digest(saved)})


class Job:
    """Each stage adds its files and report entries to `outputs`. Amaranth loads with the first of them."""

    def __init__(self, solution: Solution, options: Options, work: Path) -> None:
        self.solution, self.options, self.work = solution, options, work
        self.outputs = outputs_of(solution)

    def generate(self) -> Core:
        from slrnn.stages import cores

        core = cores.generate(self.solution, self.options)
        self.outputs.files[f"{core.name}.v"] = core.verilog.encode()
        self.outputs.report |= {
            "core": {field: value for field, value in asdict(core).items() if field != "verilog"},
            "verilog_sha256": _digest(core.verilog.encode()),
            "neuron_form": cores.neuron_form(self.solution, core, self.options),
        }
        return core

    def prove(self, core: Core) -> None:
        from slrnn.stages import cores

        self.outputs.report["proof"] = cores.prove(self.solution, core, self.work / "proof")

    def simulate(self, core: Core, simulator: Simulator, waves: bool) -> None:
        from slrnn.stages import cores

        entry, files = cores.simulate(self.solution, core, self.options, self.work / "sim", simulator, waves)
        self.outputs.report["simulation"] = entry
        self.outputs.files |= files


@contextmanager
def started(spec: Spec, options: Options | None) -> Iterator[Job]:
    """A job that has been solved, with a scratch folder that lasts until the block ends."""
    options = options or Options()
    solution = solve(spec, options)
    with tempfile.TemporaryDirectory(prefix="slrnn-") as work:
        yield Job(solution, options, Path(work))
