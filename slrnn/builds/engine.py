"""From a size to the bitstream of the engine, which takes any machine that fits."""

import hashlib
import random
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from boards.catalog import Board, load_board
from boards.engine.sizing import ROOM, shape_for
from boards.implementation import Implementation
from slrnn.builds import cache as builds
from slrnn.builds.finishing import add_bitstream, deliver
from slrnn.progress import step
from slrnn.results import folder
from slrnn.results.folder import Outputs, Result
from slrnn.results.summary import laid_out
from synth.engine.shape import Shape
from synth.parallel import side_by_side

if TYPE_CHECKING:
    from sim.runner import Simulator


@dataclass(frozen=True)
class _Request:
    shape: Shape
    board: Board
    clock_mhz: float | None
    seed: int
    simulator: Simulator
    waves: bool


def build(
    *,
    board: str,
    neurons: int | None = None,
    weight_bits: int | None = None,
    output_bits: int | None = None,
    clock_mhz: float | None = None,
    out: str | Path | None = None,
    seed: int = 1,
    simulator: Simulator = "icarus",
    waves: bool = False,
    cache: bool = True,
) -> Result:
    """Hold an engine against the software network under cocotb, and build its bitstream for the board."""
    chosen = load_board(board)
    shape = shape_for(chosen, neurons, weight_bits, output_bits)
    request = _Request(shape, chosen, clock_mhz, seed, simulator, waves)
    return deliver(
        folder.chosen(out, "engine"), lambda: builds.obtain([request], lambda: _make(request), reuse=cache)
    )


def _make(request: _Request) -> Outputs:
    from boards.clocking import plan_clock
    from hdl.engine.file import NAME, engine_verilog
    from sim.runner import require_simulator

    plan_clock(request.board, request.clock_mhz)
    require_simulator(request.simulator)
    with tempfile.TemporaryDirectory(prefix="slrnn-") as scratch:
        work = Path(scratch)
        with step("Generating Verilog"):
            verilog = engine_verilog(request.shape, work)
        simulated, built = side_by_side(
            lambda: _simulate(request, verilog, work / "sim"),
            lambda: _route(request, verilog, work / "board"),
        )
        entry, files = simulated
        report = {"name": NAME, "engine": asdict(request.shape), "simulation": entry, "notes": []}
        outputs = Outputs({f"{NAME}.v": verilog.encode(), **files}, report)
        add_bitstream(outputs, built, work / "board", None)
    return outputs


@step("Simulating")
def _simulate(request: _Request, verilog: str, work: Path) -> tuple[dict[str, Any], dict[str, bytes]]:
    from sim.engine.dense import dense_cases
    from sim.engine.simulation import simulate
    from sim.runner import files_to_keep

    shape, seed, simulator = request.shape, request.seed, request.simulator
    cases = dense_cases(shape, random.Random(seed))
    run = simulate(shape, verilog, cases, work, seed=seed, simulator=simulator, waves=request.waves)
    steps = sum(len(words) - abandoned for case in cases.values() for words, _, abandoned in case.runs)
    agreement = f"{steps:,} steps agree with the software network, on {len(cases)} loads of dense weights."
    return {"summary": agreement, "simulator": simulator, "steps": steps}, files_to_keep(work, run.waves)


def _route(request: _Request, verilog: str, work: Path) -> Implementation:
    from boards.bitstream import Remedies, build_device
    from boards.engine.device import EngineDevice
    from hdl.engine.file import NAME

    with step(f"Building for {request.board.name}"):
        return build_device(
            lambda: EngineDevice(request.shape),
            request.board,
            work,
            identity=hashlib.sha256(verilog.encode()).digest(),
            clock_mhz=request.clock_mhz,
            usual_mhz=ROOM[request.board.device].clock_mhz,
            seed=request.seed,
            verilog={NAME: verilog},
            remedies=Remedies(
                smaller="fewer --engine-neurons, --weight-bits or --output-bits", faster="fewer --weight-bits"
            ),
        )


def summary(report: dict[str, Any], folder: Path) -> str:
    from hdl.engine.core import STEP_CLOCKS

    shape = Shape(**report["engine"])
    size = (
        f"neurons: {shape.neurons}, weight bits: {shape.weight_bits}, output bits: {shape.output_bits}, "
        f"input classes: {shape.classes}"
    )
    rate = report["board"]["clock_mhz"] / (STEP_CLOCKS + 1)
    speed = (
        f"{STEP_CLOCKS} clocks a symbol, and 1 more for each high latch; "
        f"with one, {rate:.3g} million symbols a second"
    )
    return laid_out([("engine", size), ("speed", speed)], report, folder)
