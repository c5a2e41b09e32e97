"""Bytes a second and logic cells of stream cores on an iCE40UP5K: `python -m benchmarks.matchers --help`.

Each core is proved, and simulated against its patterns, before it is placed and routed.
"""

import json
import random
import statistics
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from benchmarks.harness.routing import Cost, cost
from slrnn.options import Goal, Options
from slrnn.stages import cores, matchers
from synth.choices import choices
from synth.model.patterns import Patterns
from synth.readers import Reading
from synth.readers.formats.regex import read
from synth.tools import ToolFailed

# Gives the stream core the ports that the measuring frame expects.
ADAPTER = """
module core(input clk, input rst, input en, input [{top}:0] i, output [{outputs} - 1:0] o);
  wire [{padded} - 1:0] verdicts; wire valid, ready; assign o = {{ready, valid, verdicts[{count} - 1:0]}};
  matcher dut(.clk(clk), .rst(rst), .s_axis_tvalid(en), .s_axis_tready(ready),
    .s_axis_tdata(i[{data} - 1:0]), .s_axis_tkeep(i[{last} - 1:{data}]), .s_axis_tlast(i[{last}]),
    .m_axis_tvalid(valid), .m_axis_tready({taken}), .m_axis_tdata(verdicts));
endmodule
"""


def measure(patterns: Patterns, options: Options, back_pressure: bool) -> Cost | None:
    """None if the core does not fit."""
    solution = matchers.solve(patterns, options)
    core = cores.generate(solution, replace(options, name="matcher"))
    with tempfile.TemporaryDirectory() as folder:
        cores.prove(solution, core, Path(folder))
        cores.simulate(solution, core, options, Path(folder), "icarus", waves=False)
    count, last = core.output_bits, 9 * core.stride
    top, outputs = last + back_pressure, count + 1 + back_pressure
    sizes = {"count": count, "padded": -(-count // 8) * 8, "data": 8 * core.stride, "last": last}
    adapter = ADAPTER.format(
        top=top, outputs=outputs, taken=f"i[{top}]" if back_pressure else "1'b1", **sizes
    )
    try:
        return cost(core.verilog + adapter, top + 1, outputs, "ice40")
    except ToolFailed as failure:
        if "Unable to" in failure.output:
            return None
        raise


def best(costs: dict[int, Cost]) -> tuple[float, float]:
    """MB/s, and MB/s a cell, each at its best stride."""
    rates = [(stride * mhz, stride * mhz / cells) for stride, (cells, mhz) in costs.items()]
    return max((rate for rate, _ in rates), default=0), max((density for _, density in rates), default=0)


def sweep(
    patterns: Patterns, strides: Sequence[int], goal: Goal | None, back_pressure: bool
) -> dict[int, Cost]:
    costs = {}
    for stride in strides:
        found = measure(patterns, Options(stride=stride, optimize=goal), back_pressure)
        if found is None:
            click.echo(f"{patterns.name}, stride {stride}: does not fit")
            continue
        costs[stride] = found
        rate, density = best({stride: found})
        figures = f"{found.cells} cells, {found.mhz} MHz, {rate:.0f} MB/s, {density:.3f} MB/s a cell"
        click.echo(f"{patterns.name}, stride {stride}: {figures}")
    return costs


@click.command()
@click.argument("rules", type=click.Path(exists=True, path_type=Path))
@click.option("--stride", "strides", type=int, multiple=True, default=[1, 2, 4, 8, 16], show_default=True)
@click.option("--sets", type=int, default=0, help="Measure this many seeded samples of 16 rules instead.")
@click.option("--optimize", type=click.Choice(choices(Options, "optimize")))
@click.option("--back-pressure", is_flag=True, help="Drive m_axis_tready from a flip-flop, not a constant.")
def main(rules: Path, strides: Sequence[int], sets: int, optimize: Goal | None, back_pressure: bool) -> None:
    """Measure RULES under --search, and compare with vhdre's figures if RULES.vhdre.json is beside it."""
    patterns = read(rules, Reading(search=True))
    if sets:
        rates = []
        for seed in range(1, sets + 1):
            sample = tuple(random.Random(seed).sample(patterns.patterns, 16))
            chosen = replace(patterns, name=f"set {seed}", patterns=sample)
            rates.append(best(sweep(chosen, strides, optimize, back_pressure))[0])
        click.echo(f"median {statistics.median(rates):.0f} MB/s")
        return
    ours = best(sweep(patterns, strides, optimize, back_pressure))
    if (record := rules.with_suffix(".vhdre.json")).exists():
        peer = best({int(k): Cost(c["cells"], c["mhz"]) for k, c in json.loads(record.read_text()).items()})
        click.echo(
            f"{ours[0] / peer[0]:.1f} times vhdre's MB/s, {ours[1] / peer[1]:.1f} times its MB/s a cell"
        )


if __name__ == "__main__":
    main()
