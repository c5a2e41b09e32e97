"""`hil --virtual` on the given machines, and then on their bitstreams with one LUT of the core inverted."""

import argparse
import random
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

from benchmarks.harness.tables import header, row
from benchmarks.harness.timing import cpu_seconds
from benchmarks.link.builds import build, invert_lut
from boards.catalog import load_board
from boards.toolchain import core_cells
from slrnn.devices.hil import BoardDisagrees, hil
from slrnn.options import Options
from synth.errors import CheckFailed


def how_it_ends(folder: Path) -> str:
    try:
        hil(folder, virtual=True)
    except BoardDisagrees:
        return "caught by a string"
    except CheckFailed as error:
        return "caught by the digest only" if "report.json" in str(error) else "caught by the link"
    return "missed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("machines", nargs="+")
    parser.add_argument("--board", default="icebreaker")
    parser.add_argument("--search", action="store_true")
    parser.add_argument("--luts", type=int, default=0, help="how many LUTs to invert, one at a time (iCE40)")
    arguments = parser.parse_args()
    board = load_board(arguments.board)
    testing = "strings", "symbols", "hil s", "again s", "inverted LUTs"
    header("machine", "board", "cells", "MHz", "build s", *testing)
    for machine in arguments.machines:
        with tempfile.TemporaryDirectory() as scratch:
            folder, times = Path(scratch), [cpu_seconds()]
            _, built = build(machine, board, folder, Options(search=arguments.search))
            for _ in range(2):
                times.append(cpu_seconds())
                result = hil(folder, virtual=True)
            times.append(cpu_seconds())
            places, endings = core_cells(board, folder), Counter[str]()
            for place in random.Random(1).sample(places, min(arguments.luts, len(places))):
                invert_lut(folder, place)
                endings[how_it_ends(folder)] += 1
        building, first, again = (f"{end - start:.1f}" for start, end in pairwise(times))
        design = Path(machine).stem, board.name, built.cells, f"{built.mhz:.1f}"
        inverted = ", ".join(f"{count} {how}" for how, count in endings.items())
        row(*design, building, len(result.outcomes), f"{result.symbols:,}", first, again, inverted)
        if endings["missed"]:
            raise SystemExit("a changed bitstream passed")


if __name__ == "__main__":
    main()
