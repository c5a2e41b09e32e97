"""From a MACHINE to the bitstream of its own core."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from boards.catalog import Board, load_board
from boards.implementation import Implementation
from slrnn.builds import cache as builds
from slrnn.builds.finishing import add_bitstream, deliver
from slrnn.options import Options
from slrnn.progress import step
from slrnn.results import folder
from slrnn.results.folder import NETWORK, Outputs, Result
from slrnn.stages.job import Job, started
from slrnn.stages.sources import Spec, name_of, path_of
from synth.errors import CheckFailed, InputError, ToolError
from synth.files import read_bytes
from synth.parallel import side_by_side

if TYPE_CHECKING:
    from hdl.core import Core
    from sim.runner import Simulator


@dataclass(frozen=True)
class _Request:
    board: Board
    clock_mhz: float | None
    pins: Path | None
    simulator: Simulator
    waves: bool


def build(
    machine: Spec = "parity",
    options: Options | None = None,
    *,
    board: str,
    clock_mhz: float | None = None,
    pins: str | Path | None = None,
    out: str | Path | None = None,
    simulator: Simulator = "icarus",
    waves: bool = False,
    cache: bool = True,
) -> Result:
    """Do all that `simulate` does, make a bitstream for the board, and write `report.html`.

    With no simulator installed, the build goes on under the proof, and its report says so.
    """
    options = options or Options()
    source = path_of(machine) if isinstance(machine, str | Path) else None

    def obtain() -> Outputs:
        request = _Request(load_board(board), clock_mhz, Path(pins) if pins else None, simulator, waves)
        paths = [path for path in (source, options.codes, request.pins) if path is not None]
        inputs = [read_bytes(path) for path in paths]

        def make() -> Outputs:
            with started(machine, options) as job:
                if inputs != [read_bytes(path) for path in paths]:
                    raise InputError("an input file changed while it was being read; build again")
                _implement(job, request)
                return job.outputs

        return builds.obtain(
            [source.name if source else machine, *inputs, options, request], make, reuse=cache
        )

    return deliver(folder.default_folder(name_of(machine)) if out is None else Path(out), obtain, source)


def _implement(job: Job, request: _Request) -> None:
    from boards.bitstream import build_bitstream, check_request

    network, board, work = job.solution.network, request.board, job.work / "board"
    if len(network.latches) > board.cells:
        raise CheckFailed(
            f"the design does not fit: its {len(network.latches):,} latches need a logic cell each, and the "
            f"{board.fpga} has {board.cells:,}; try --network higher, or a larger board (see `slrnn boards`)"
        )
    core = job.generate()
    wiring: dict[str, Any] = {"clock_mhz": request.clock_mhz, "pins": request.pins}
    wiring["alphabets"] = network.inputs, network.outputs
    check_request(core, board, **wiring)
    identity = hashlib.sha256(job.outputs.files[NETWORK] + core.verilog.encode()).digest()

    def route() -> Implementation:
        with step(f"Building for {board.name}"):
            return build_bitstream(core, board, work, identity=identity, seed=job.options.seed, **wiring)

    _, built = side_by_side(lambda: _gather_evidence(job, core, request), route)
    add_bitstream(job.outputs, built, work, job.solution)


def _gather_evidence(job: Job, core: Core, request: _Request) -> None:
    from sim.runner import require_simulator

    job.prove(core)
    try:
        require_simulator(request.simulator)
    except ToolError as missing:
        if request.waves or request.simulator != "icarus":
            raise
        summary = f"Not run, so the build rests on the proof: {missing}."
        job.outputs.report["simulation"] = {"summary": summary, "skipped": True}
    else:
        job.simulate(core, request.simulator, request.waves)
