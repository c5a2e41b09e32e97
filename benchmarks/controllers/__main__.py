"""Hold `slrnn verilog --optimize` against the best of three hand-written styles, after place and route.

A machine is a KISS2, DOT, JFLAP or TOML file, or an example's name. If a peers.json beside a machine
records its peers for the installed iCE40 tools, they are not measured again.
Times are those of the whole command, on the clock and on all cores together.
"""

import argparse
import json
import tempfile
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

from benchmarks.controllers.peers import Table, peers, table_of
from benchmarks.harness.routing import DEVICES, Cost, cost
from benchmarks.harness.timing import Run, run_slrnn
from slrnn.options import Options
from slrnn.stages.sources import path_of
from synth import tools
from synth.choices import choices
from synth.errors import SlrnnError


class Result(NamedTuple):
    """The ratios are to the best peer by each measure; above 1 is better."""

    per_cell: float
    smaller: float
    faster: float
    cells: int
    mhz: float
    seconds: float
    cpu_seconds: float


def generate(path: Path, options: list[str]) -> tuple[str, Run]:
    """The proven Verilog, and the run of the command that wrote it."""
    with tempfile.TemporaryDirectory() as folder:
        run = run_slrnn("verilog", path, "--name", "core", "--out", folder, *options)
        return Path(folder, "core.v").read_text(encoding="utf-8"), run


def peer_costs(path: Path, table: Table, family: str) -> list[Cost]:
    record = path.with_name("peers.json")
    if family == "ice40" and record.exists():
        known = json.loads(record.read_text())
        same_tools = known["tools"] == f"{tools.version('yosys')} {tools.version('nextpnr-ice40')}"
        if same_tools and path.stem in known["machines"]:
            return [Cost(style["cells"], style["mhz"]) for style in known["machines"][path.stem].values()]
    return [cost(text, table.inputs, table.outputs, family) for text in peers(table)]


def compare(path: Path, options: list[str], family: str) -> Result:
    table = table_of(path)
    verilog, run = generate(path, options)
    ours, theirs = cost(verilog, table.inputs, table.outputs, family), peer_costs(path, table, family)
    best = max(theirs, key=lambda peer: peer.mhz / peer.cells)
    result = Result(
        (ours.mhz / ours.cells) / (best.mhz / best.cells),
        min(peer.cells for peer in theirs) / ours.cells,
        ours.mhz / max(peer.mhz for peer in theirs),
        *ours,
        run.seconds,
        run.cpu_seconds,
    )
    print(
        f"{path.stem:28} {ours.cells:4} cells {ours.mhz:5} MHz in {run.seconds:5.1f} s   "
        f"best peer {best.cells:4} cells {best.mhz:5} MHz   "
        f"{result.per_cell:.2f}x per cell, {result.smaller:.2f}x smaller, {result.faster:.2f}x faster",
        flush=True,
    )
    return result


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.controllers", description=__doc__)
    parser.add_argument("machines", nargs="+", metavar="MACHINE")
    parser.add_argument("--optimize", choices=choices(Options, "optimize"), default="balanced")
    parser.add_argument("--effort", default="1")
    parser.add_argument("--family", choices=DEVICES, default="ice40")
    parser.add_argument(
        "--except", dest="left_out", nargs="+", default=[], metavar="NAME", help="leave these out"
    )
    args = parser.parse_args()
    options = ["--optimize", args.optimize, "--effort", args.effort]
    try:
        paths = [path for path in map(path_of, args.machines) if path.stem not in args.left_out]
        if not paths:
            parser.error("--except leaves no machine")
        results = [compare(path, options, args.family) for path in paths]
    except SlrnnError as error:
        parser.exit(2, f"{error}\n")
    *columns, seconds, cpu_seconds = zip(*results, strict=True)
    per_cell, smaller, faster, cells, mhz = map(geometric_mean, columns)
    print(
        f"{len(results)} machines, {cells:.1f} cells at {mhz:.1f} MHz: "
        f"{per_cell:.2f}x the best peer's MHz per cell (worst {min(results).per_cell:.2f}x), "
        f"{smaller:.2f}x smaller than the smallest, {faster:.2f}x the fastest; "
        f"median {median(seconds):.1f} s, slowest {max(seconds):.1f} s "
        f"({median(cpu_seconds):.1f} s and {max(cpu_seconds):.1f} s CPU)"
    )


if __name__ == "__main__":
    main()
