"""One engine, many machines: how soon each is loaded, and how fast it then runs.

Every machine is loaded into the same simulated iCEBreaker, with no restart, and must pass `hil`'s strings.
"""

import argparse
import itertools
import tempfile
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.harness.tables import header, row
from benchmarks.harness.timing import run_python
from boards.catalog import load_board
from boards.implementation import read_engine_shape, read_implementation
from boards.link.driver import Driver
from sim.engine.simulation import Case, Run, simulate
from sim.virtual.bridge import Bridge
from sim.virtual.chip import Chip
from sim.virtual.line import SerialLine
from slrnn import engine
from slrnn.options import Options
from slrnn.stages.learning import learn

BOARD = "icebreaker"
EMAIL = r"[\w.+-]{1,16}@[a-z0-9-]{1,16}\.[a-z]{2,6}"
"""40 positions."""
MOST_SECONDS, LEAST_RATE = 1.0, 5e6
STARTS = 5
RANDOM_STRINGS, SAMPLE_STRINGS = 2, 200

# All that `slrnn hil DIR --load MACHINE` does on the host, up to the bytes for the serial port.
HOST = """
import sys
from pathlib import Path
import slrnn.cli, slrnn.commands.hil, slrnn.devices.hil
from boards.implementation import read_engine_shape, read_implementation
from boards.link.frames import Framer
from slrnn.devices.fitting import fit
from slrnn.options import Options
folder, machine, search = Path(sys.argv[1]), *sys.argv[2:]
fitted = fit(machine, read_engine_shape(folder), Options(search=search == "True"))
Framer(read_implementation(folder).link).load(fitted.weights.image())
"""


class Load(NamedTuple):
    label: str
    machine: str
    search: bool = False


def usual_loads(scratch: Path) -> list[Load]:
    (pattern := scratch / "email.regex").write_text(EMAIL + "\n")
    strings = ["".join(bits) for length in range(9) for bits in itertools.product("01", repeat=length)]
    rows = "".join(f"{int(int(text or '0', 2) % 5 == 0)} {len(text)} {' '.join(text)}\n" for text in strings)
    (examples := scratch / "fives.txt").write_text(f"{len(strings)} 2\n{rows}")
    learned = learn(examples, out=scratch / "fives").folder / "network.json"
    return [
        *(Load(name, name) for name in [*(f"tomita{k}" for k in range(1, 8)), "charlotte"]),
        Load("learned: multiples of 5", str(learned)),
        Load("regex of 40 positions", str(pattern)),
        Load("the same, with --search", str(pattern), search=True),
    ]


def host_seconds(folder: Path, load: Load) -> tuple[float, float]:
    """The median wall and CPU time of a new Python process."""
    runs = [run_python("-c", HOST, folder, load.machine, load.search) for _ in range(STARTS)]
    return median(run.seconds for run in runs), median(run.cpu_seconds for run in runs)


def measure(folder: Path, loads: list[Load], scratch: Path) -> bool:
    """Print the table, and tell whether every load met the targets."""
    built, shape = read_implementation(folder), read_engine_shape(folder)
    assert built.link
    print(f"{shape}\n{built.cells} cells, {built.rams} block RAMs, routed for {built.mhz} MHz, ", end="")
    print(f"clocked at {built.clock_mhz:g} MHz, {built.link.baud:,} baud\n")
    loading = "host, s", "its CPU, s", "line, s"
    header("machine", "neurons", *loading, "clocks a symbol", "million symbols a second")
    port = Bridge(SerialLine(Chip(folder, load_board(built.board)), built.link.baud))
    verilog, met = (folder / "engine.v").read_text(), True
    for load in loads:
        # A new driver, as a new command would have, so that the line's time includes the greeting.
        board, start = engine.Engine(Driver(port, built.link, clock=port.seconds), shape), port.seconds()
        network = board.load(load.machine, Options(search=load.search)).solution.network
        line = port.seconds() - start
        suites = board.test(count=SAMPLE_STRINGS if network.inputs.is_bytes else RANDOM_STRINGS)
        strings = [outcome.words for outcome in suites[-1].outcomes if outcome.words]
        # A Moore network takes one more step to show its last output; that and the reset count too.
        case = Case(network, [Run([*words, *[0] * network.moore]) for words in strings])
        clocks = sum(simulate(shape, verilog, {"machine": case}, scratch / "sim").clocks["machine"])
        pace = clocks / sum(map(len, strings))
        rate, (wall, cpu) = built.clock_mhz * 1e6 / pace, host_seconds(folder, load)
        row(load.label, len(network.latches), wall, cpu, f"{line:.3f}", pace, f"{rate / 1e6:.1f}")
        met &= wall + line <= MOST_SECONDS and rate >= LEAST_RATE
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("machines", nargs="*", help="more machines to load")
    parser.add_argument("--folder", type=Path, help="an engine that is already built")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        folder = arguments.folder or engine.build(board=BOARD, out=scratch / "engine").folder
        loads = usual_loads(scratch) + [Load(Path(machine).stem, machine) for machine in arguments.machines]
        if not measure(folder, loads, scratch):
            raise SystemExit(
                f"a load took over {MOST_SECONDS:g} s, or ran below {LEAST_RATE:,.0f} symbols a second"
            )


if __name__ == "__main__":
    main()
