import random

import pytest
from amaranth.back import rtlil
from amaranth.lib import wiring
from amaranth.sim import Simulator

import slrnn
from hdl.step import StepCore
from synth import tools
from tests.machines import random_network


def outputs_of(core, words):
    seen = []

    async def bench(context):
        context.set(core.en, 1)
        for word in words:
            context.set(core.i, word)
            seen.append(context.get(core.o))
            await context.tick()

    simulator = Simulator(core)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()
    return seen


@pytest.mark.parametrize("neurons", ["accumulator", "folded"])
@pytest.mark.parametrize("seed", range(25))
def test_both_neuron_forms_compute_any_network(neurons, seed):
    network, words = random_network(seed), random.Random(seed).choices(range(8), k=80)
    assert outputs_of(StepCore(network, neurons=neurons), words) == [
        output.value for output in network.run(words)
    ]


def test_the_api_gives_a_component_that_amaranths_own_back_end_takes():
    core = slrnn.component("turnstile")
    assert isinstance(core, wiring.Component)
    assert list(core.signature.members) == ["en", "i", "o"]
    assert outputs_of(core, [0, 1, 1]) == [3, 1, 0]
    assert "$add" in rtlil.convert(slrnn.component("turnstile"))


def test_terms_that_exclude_each_other_share_an_operand(tmp_path):
    slrnn.verilog("jtag", slrnn.Options(network="minsky"), out=tmp_path)
    sums = [line for line in (tmp_path / "jtag.v").read_text().split(";") if "_sum =" in line]
    assert len(sums) == 32 + 7
    assert max(line.count("+") for line in sums) == 2


def test_odd_names_stay_text(tmp_path):
    path = tmp_path / "1 `odd` module; name.toml"
    path.write_text(
        r"""start = "verilator lint_off */ \n `x"
[transitions."verilator lint_off */ \n `x"]
01 = ["end\\", "module"]
1 = ["end\\", "a b"]
"a:b" = ["end\\", "a_b"]
"A B" = ["end\\", "synopsys translate_off"]
[transitions."end\\"]
1 = ["verilator lint_off */ \n `x", "\"日本\""]
"""
    )
    result = slrnn.simulate(path, slrnn.Options(network="goudreau", state_port=True), out=tmp_path / "o u t")
    text = (result.folder / "fsm_1_odd_module_name.v").read_text()
    for constant in ("IN_01 = 2'd0", "IN_1 = 2'd1", "IN_A_B = 2'd2", "IN_A_B_1 = 2'd3", "STATE_END = 2'd2"):
        assert constant in text
    for file in result.folder.glob("*.v"):
        tools.run("verilator", "--lint-only", file.name, folder=result.folder)
