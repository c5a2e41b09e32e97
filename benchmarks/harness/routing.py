"""The size and speed of a core called `core`, after place and route."""

import hashlib
import json
import statistics
import tempfile
from pathlib import Path
from typing import NamedTuple

from synth import tools
from synth.files import replace_file

SEEDS = (1, 2, 3)
ROUTER_FILES = "--json design.json --report report.json"

# Inputs come from a shift register and outputs end in kept flip-flops, so every path through
# the core is timed and a core of any width fits the package.
FRAME = """
module frame(input clk, input pin);
  wire [{top}:0] in; wire [{top}:0] shifted = {{in, pin}}; wire [{o}:0] out;
  (* keep *) {flop} source[{top}:0] (.{clock}(clk), .D(shifted), .Q(in));
  core dut(.clk(clk), .rst(in[0]), .en(in[1]), .i(in[{top}:2]), .o(out));
  (* keep *) {flop} sink[{o}:0] (.{clock}(clk), .D(out));
endmodule
"""


class Device(NamedTuple):
    flop: str
    clock: str
    options: str
    most_mhz: float


DEVICES = {
    # The UP5K's global clock network carries at most 185 MHz.
    "ice40": Device("SB_DFF", "C", "--up5k --package sg48 --freq 250", 185),
    "ecp5": Device("FD1S3AX", "CK", "--25k --package CABGA256 --freq 500", float("inf")),
}


class Cost(NamedTuple):
    """`cells` leave out the frame's input register; `mhz` is the median over SEEDS."""

    cells: int
    mhz: float


def cost(verilog: str, inputs: int, outputs: int, family: str) -> Cost:
    """The tools repeat their results exactly, so each design is measured once and remembered."""
    device, router = DEVICES[family], f"nextpnr-{family}"
    design = verilog + FRAME.format(top=inputs + 1, o=outputs - 1, flop=device.flop, clock=device.clock)
    key = repr((design, device, SEEDS, tools.version("yosys"), tools.version(router)))
    record = tools.cache_folder() / "controllers" / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
    if not record.exists():
        replace_file(record, json.dumps(_implement(design, inputs + 2, family)))
    return Cost(*json.loads(record.read_text()))


def _implement(design: str, frame_flops: int, family: str) -> Cost:
    device, rates = DEVICES[family], []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "design.v").write_text(design, encoding="utf-8")
        script = f"read_verilog design.v; synth_{family} -nobram -top frame -json design.json"
        tools.run("yosys", "-q", "-p", script, folder=folder)
        for seed in SEEDS:
            options = f"-q {device.options} --seed {seed} --timing-allow-fail {ROUTER_FILES}"
            tools.run(f"nextpnr-{family}", *options.split(), folder=folder)
            report = json.loads((folder / "report.json").read_text())
            rates.append(min(clock["achieved"] for clock in report["fmax"].values()))
    used = {kind: entry["used"] for kind, entry in report["utilization"].items()}
    if family == "ice40":
        cells = used["ICESTORM_LC"] - frame_flops
    else:
        # Half a slice holds one LUT and one flip-flop, which need not belong together.
        cells = max(used["TRELLIS_COMB"], used["TRELLIS_FF"] - frame_flops)
    return Cost(cells, round(min(statistics.median(rates), device.most_mhz), 1))
