import json
import re

import pytest

from slrnn.options import Options
from slrnn.stages.optimizer import optimize
from synth import tools
from synth.analysis.complete import complete
from tests.machines import kiss2_text, random_machine, random_table
from tests.support import slrnn
from tests.synth.optimize.tables import shift_register, with_reset_input, with_strobes

ROWS = random_table(2, states=10, inputs=3, missing=0)


def run(command, rows, folder, *options):
    (folder / "core.kiss2").write_text(kiss2_text(rows))
    done = slrnn(
        command,
        folder / "core.kiss2",
        "--optimize",
        "area",
        "--effort",
        0.1,
        "--out",
        folder / "out",
        *options,
    )
    assert done.exit_code == 0, done.stderr
    return json.loads((folder / "out" / "network.json").read_text())


def synthesised(folder):
    tools.yosys("read_verilog core.v; synth_ice40 -top core; tee -o cells.txt stat", folder / "out")
    log = (folder / "out" / "cells.txt").read_text()
    return {kind: int(count) for count, kind in re.findall(r"^ +(\d+) +(SB_\w+)$", log, re.MULTILINE)}


@pytest.mark.parametrize(
    ("rows", "pin"), [(with_strobes(ROWS), "advance"), (with_reset_input(ROWS), "restart")]
)
def test_synthesis_keeps_the_luts_and_uses_the_flip_flops_pins(tmp_path, rows, pin):
    network = run("sim", rows, tmp_path)
    assert network["mapping"][pin]
    reads = {unit["name"]: {f for _, factors in unit["terms"] for f in factors} for unit in network["units"]}
    wires = [
        name
        for name in network["mapping"]["kept"]
        if name != pin and re.fullmatch(r"\w*", " ".join(reads[name]))
    ]
    luts = len(network["mapping"]["kept"]) - len(wires) + (pin == "restart")
    assert synthesised(tmp_path) == {"SB_LUT4": luts, "SB_DFFESR": len(network["latches"])}
    tools.run("verilator", "--lint-only", "core.v", folder=tmp_path / "out")


def test_loads_with_room_to_spare_take_the_enable(tmp_path):
    run("sim", shift_register(3), tmp_path)
    assert synthesised(tmp_path) == {"SB_LUT4": 3, "SB_DFFSR": 3}


@pytest.mark.parametrize(
    "options",
    [
        ["--register-outputs", "--state-port"],
        ["--neurons", "accumulator", "--epsilon", 2],
        ["--open", "hold"],
    ],
    ids=lambda options: options[0],
)
def test_other_options_still_apply(tmp_path, options):
    run("sim", with_reset_input(ROWS[:-1]), tmp_path, *options)
    assert json.loads((tmp_path / "out" / "report.json").read_text())["proof"]


def test_a_core_with_no_latch_is_proven(tmp_path):
    assert run("sim", [("0", "a", "a", "10"), ("1", "a", "a", "00")], tmp_path)["latches"] == []


def test_past_the_limits_a_plain_network_is_built_and_the_summary_says_so():
    found = optimize(complete(random_machine(1, states=1100)), Options(optimize="area"))
    assert found.network.mapping is None
    assert found.notes[-1] == "The machine was not optimised: it has more than 1,024 states."
