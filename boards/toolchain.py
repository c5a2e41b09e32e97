"""Synthesis, place and route, and packing, in a work folder."""

import json
import logging
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from boards.catalog import Board
from synth import tools
from synth.errors import CheckFailed

log = logging.getLogger(__name__)

NETLIST = "netlist.json"
PUBLISHED_NETLIST = "top.netlist.v"
# The flip-flops of a tile share one enable and one reset, so a crowded chip can have no tile left for a rare
# pair. After a first failure, a control that fewer flip-flops use than fill a tile becomes logic instead.
TILE_FLIP_FLOPS = 8
# The default placer runs that risk in each of its many rounds; the slow static one only at its end.
PLACERS = ("heap", "heap", "heap", "static", "static")
# nextpnr gives up on a cell after (cells squared / this) tries. Its own 8 means minutes, and no more luck.
PLACEMENT_IMPATIENCE = 200


class Family(NamedTuple):
    synthesis: str
    constraints: str
    layout_option: str
    layout: str
    packer: tuple[str, ...]
    cell: str
    ram: str


FAMILIES = {
    "ice40": Family("synth_ice40", "pcf", "--asc", "top.asc", ("icepack",), "ICESTORM_LC", "ICESTORM_RAM"),
    # Yosys has no model of the ECP5's block RAM, so the virtual board could not run a design with one.
    "ecp5": Family(
        "synth_ecp5 -nobram -nodsp",
        "lpf",
        "--textcfg",
        "top.config",
        ("ecppack", "--compress"),
        "TRELLIS_COMB",
        "DP16KD",
    ),
}


class ChipFull(CheckFailed):
    """The message gives the figures; whoever knows the design adds a remedy."""

    def __init__(self, figures: str) -> None:
        super().__init__(f"the design does not fit: {figures}")


class Routed(NamedTuple):
    cells: int
    core_cells: int
    rams: int
    mhz: float


def synthesise(top: Any, verilog: Mapping[str, str], board: Board, work: Path) -> str:
    """Leave the netlist and the pin constraints of `top`, and return its module's name.

    `verilog` holds the modules that it instantiates.
    """
    log.info("synthesising")
    family = FAMILIES[board.family]
    # Longer than the name of any module within it, and so unlike them all.
    name = re.sub(r"\W", "_", "_".join([*verilog, "on_board"]), flags=re.ASCII)
    files = board.new_platform().prepare(top, name).files
    # nextpnr gets its one target frequency from the command line.
    constraints = re.sub(r"(?m)^(set_frequency|FREQUENCY) .*$", "", files[f"{name}.{family.constraints}"])
    (work / f"top.{family.constraints}").write_text(constraints, encoding="utf-8")
    (work / "top.il").write_text(files[f"{name}.il"], encoding="utf-8")
    (work / "instances.v").write_text("\n".join(verilog.values()), encoding="utf-8")
    _write_netlist(name, board, work, rare_controls=True)
    return name


def _write_netlist(top: str, board: Board, work: Path, *, rare_controls: bool) -> None:
    synthesis = f"{FAMILIES[board.family].synthesis} -top {top}"
    if not rare_controls:
        kinds = "DFF_?", "DFFE_??", "DFF_???", "DFFE_????", "SDFF_???", "SDFFCE_????"
        cells = " ".join(f"-cell $_{kind}_ 01" for kind in kinds)
        unmapping = f"dfflegalize {cells} -mince {TILE_FLIP_FLOPS} -minsrst {TILE_FLIP_FLOPS}"
        synthesis = f"{synthesis} -run :map_ffs\n{unmapping}\n{synthesis} -run map_ffs:"
    script = f"read_verilog instances.v\nread_rtlil top.il\n{synthesis}\nwrite_json {NETLIST}\n"
    if board.family == "ecp5":
        script += f"write_verilog -noattr {PUBLISHED_NETLIST}\n"
    tools.yosys(script, work)


def place_and_route(top: str, board: Board, work: Path, *, mhz: float, seed: int) -> Routed:
    family = FAMILIES[board.family]
    arguments = [
        *(f"--{board.device}", "--package", board.package, "--json", NETLIST),
        *(f"--{family.constraints}", f"top.{family.constraints}", family.layout_option, family.layout),
        *("--freq", f"{mhz:f}", "--timing-allow-fail", "--report", "timing.json", "--write", "routed.json"),
        *("--placer-heap-cell-placement-timeout", str(PLACEMENT_IMPATIENCE)),
    ]
    for attempt, placer in enumerate(PLACERS):
        log.info("placing and routing%s", f", attempt {attempt + 1}" * bool(attempt))
        if attempt == 1:
            _write_netlist(top, board, work, rare_controls=False)
        luck = "--placer", placer, "--seed", str((seed + attempt) % 2**31)
        try:
            tools.run(f"nextpnr-{board.family}", *arguments, *luck, folder=work)
            break
        except tools.ToolFailed as failure:
            crowded = _crowding(failure.output, board)
            if crowded is None:
                raise
    else:
        raise ChipFull(f"{crowded}, and cannot be placed and routed from this --seed")
    report = json.loads((work / "timing.json").read_text(encoding="utf-8"))
    used = {kind: amount["used"] for kind, amount in report["utilization"].items()}
    achieved = min(clock["achieved"] for clock in report["fmax"].values())
    return Routed(used[family.cell], len(core_cells(board, work)), used[family.ram], achieved)


def core_cells(board: Board, work: Path) -> list[str]:
    """Where nextpnr put each logic cell of the core, as `X12/Y7/lc5`."""
    (module,) = json.loads((work / "routed.json").read_bytes())["modules"].values()
    return [
        cell["attributes"]["NEXTPNR_BEL"]
        for name, cell in module["cells"].items()
        if ".core." in name and cell["type"] == FAMILIES[board.family].cell
    ]


def _crowding(nextpnr_log: str, board: Board) -> str | None:
    """The figures, if nextpnr found no place or route. ChipFull if there can be none."""
    family = FAMILIES[board.family]
    names = {family.cell: "logic cells", family.ram: "block RAMs"}
    rows = re.findall(r"(\w+):\s+(\d+)/\s*(\d+)\s+\d+%", nextpnr_log)
    usage = {names.get(kind, kind): (int(used), int(available)) for kind, used, available in rows}
    for kind, (used, available) in usage.items():
        if used > available:
            raise ChipFull(f"it needs {used} {kind}, and the {board.fpga} has {available}")
    if "logic cells" in usage and re.search(r"ERROR: .*(place|rout)", nextpnr_log, re.IGNORECASE):
        used, available = usage["logic cells"]
        return f"it takes {used} of the {board.fpga}'s {available} logic cells"
    return None


def pack(board: Board, work: Path) -> None:
    log.info("packing")
    family = FAMILIES[board.family]
    tools.run(*family.packer, family.layout, board.bitstream, folder=work)
