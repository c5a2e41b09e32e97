"""The stages joined up. Each function does what the one before does, then more, and writes a folder."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from slrnn.options import Options
from slrnn.results import folder
from slrnn.results.folder import Outputs, Result
from slrnn.stages.job import Job, outputs_of, started
from slrnn.stages.sources import Spec, path_of
from synth.model.solution import Solution

if TYPE_CHECKING:
    from sim.runner import Simulator


def save(machine: Spec, options: Options | None = None, *, out: str | Path | None = None) -> Result:
    """Solve, and write `network.json` and `report.json`."""
    with started(machine, options) as job:
        return _finish(job, machine, out)


def verilog(machine: Spec, options: Options | None = None, *, out: str | Path | None = None) -> Result:
    """Also generate the core, prove it, and write `NAME.v`."""
    with started(machine, options) as job:
        job.prove(job.generate())
        return _finish(job, machine, out)


def simulate(
    machine: Spec,
    options: Options | None = None,
    *,
    out: str | Path | None = None,
    simulator: Simulator = "icarus",
    waves: bool = False,
) -> Result:
    """Also hold the core against the machine under cocotb."""
    from sim.runner import require_simulator

    require_simulator(simulator)
    with started(machine, options) as job:
        core = job.generate()
        job.prove(core)
        job.simulate(core, simulator, waves)
        return _finish(job, machine, out)


def save_solution(solution: Solution, out: Path, files: dict[str, bytes], entries: dict[str, Any]) -> Result:
    """Write a solution that was made elsewhere, with more files and report entries."""
    own = outputs_of(solution)
    with folder.opened(out) as target:
        return target.update(Outputs(own.files | files, own.report | entries))


def _finish(job: Job, machine: Spec, out: str | Path | None) -> Result:
    source = path_of(machine) if isinstance(machine, str | Path) else None
    with folder.opened(folder.chosen(out, job.solution.name), source) as target:
        return target.update(job.outputs)
