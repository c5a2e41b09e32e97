"""Builds for the link's benchmarks, with place and route's own files left in the folder."""

import hashlib
import json
import re
from dataclasses import asdict
from pathlib import Path

from boards.bitstream import build_bitstream
from boards.catalog import Board
from boards.implementation import Implementation
from slrnn.options import Options
from slrnn.stages import cores
from slrnn.stages.solving import solve
from synth import storage, tools
from synth.model.solution import Solution

# An iCE40 logic cell has two rows of its tile; these columns of each hold its 16 LUT bits.
LUT_COLUMNS = slice(36, 44)


def build(machine: str, board: Board, folder: Path, options: Options) -> tuple[Solution, Implementation]:
    """What `hil` needs, without the proof and the simulation that `slrnn build` would run first."""
    solution = solve(machine, options)
    core, network = cores.generate(solution, options), storage.dumps(solution)
    identity = hashlib.sha256((network + core.verilog).encode()).digest()
    built = build_bitstream(core, board, folder, identity=identity)
    (folder / "network.json").write_text(network, encoding="utf-8")
    (folder / "report.json").write_text(json.dumps({"board": asdict(built)}), encoding="utf-8")
    return solution, built


def invert_lut(folder: Path, place: str) -> None:
    """Replace `top.bin` with the routed design, but for the LUT at a place such as `X12/Y7/lc5`."""
    x, y, cell = map(int, re.findall(r"\d+", place))
    lines = (folder / "top.asc").read_text().split("\n")
    first = lines.index(f".logic_tile {x} {y}") + 1 + 2 * cell
    for row in first, first + 1:
        bits = list(lines[row])
        bits[LUT_COLUMNS] = ["10"[int(bit)] for bit in bits[LUT_COLUMNS]]
        lines[row] = "".join(bits)
    (folder / "changed.asc").write_text("\n".join(lines))
    tools.run("icepack", "changed.asc", "top.bin", folder=folder)
