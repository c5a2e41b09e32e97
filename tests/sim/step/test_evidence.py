"""cocotb and the proof must each pass right cores and catch wrong ones, without the other's help."""

from dataclasses import replace

import pytest

from hdl.step_file import StepStyle, step_core
from sim.runner import run_bench
from sim.step import proof
from sim.step.proof import ProofFailed, prove
from sim.step.simulation import simulate, simulate_errors
from slrnn import Options, solve
from synth.errors import CheckFailed, SlrnnError
from synth.model.alphabet import Alphabet
from synth.model.network import Latch, Network, Unit
from tests.machines import kiss2_text, random_machine, random_network, random_table


def assert_holds(solution, style, work):
    core = step_core(solution, "core", style)
    prove(solution, core, work)
    assert min(simulate(solution, core, work).clocks.values()) > 0


@pytest.mark.parametrize("seed", range(12))
def test_random_machines_through_network_and_circuit(tmp_path, seed):
    machine = random_machine(seed, 3 + seed, 2 + seed % 4, ["acceptor", "moore", "mealy"][seed // 2 % 3], 0.1)
    if seed >= 6:
        machine = tmp_path / "m.kiss2"
        machine.write_text(kiss2_text(random_table(seed, inputs=seed, missing=0.1)))
    options = Options(
        network=["minsky", "goudreau", "higher"][seed % 3], open="free" if seed >= 9 else "hold"
    )
    style = StepStyle(
        neurons=["accumulator", "folded"][seed % 2], register_outputs=seed % 5 == 0, state_port=seed % 4 == 0
    )
    assert_holds(solve(machine, options), style, tmp_path)


@pytest.mark.parametrize("neurons", ["accumulator", "folded"])
def test_a_network_with_no_source(tmp_path, neurons):
    assert_holds(solve(random_network(5, latches=5)), StepStyle(neurons=neurons), tmp_path)


def test_a_machine_that_needs_no_latch(tmp_path):
    solution = solve(random_machine(1, states=1, symbols=4), Options(network="higher"))
    assert not solution.network.latches
    assert_holds(solution, StepStyle(state_port=True), tmp_path)


def test_a_network_with_too_many_contents_to_list(tmp_path):
    """A shift register of 16 bits, and a vote among them."""
    taps = ["i0", *(f"s{k}" for k in range(15))]
    vote = Unit("vote", -8, tuple((1, (f"s{k}",)) for k in range(16)))
    network = Network(
        inputs=Alphabet(1),
        outputs=Alphabet(1),
        moore=True,
        latches=tuple(Latch(f"s{k}", 0, f"y{k}") for k in range(16)),
        units=(*(Unit(f"y{k}", -1, ((1, (tap,)),)) for k, tap in enumerate(taps)), vote),
        output_units=("vote",),
    )
    solution = solve(network)
    assert_holds(solution, StepStyle(neurons="folded"), tmp_path)
    wrong = replace(solution, network=with_unit(network, "vote", bias=-9))
    with pytest.raises(ProofFailed):
        prove(solution, step_core(wrong, "core", StepStyle()), tmp_path)


def with_unit(network, name, **fields):
    return replace(network, units=tuple(u._replace(**fields) if u.name == name else u for u in network.units))


def edited(solution, old, new):
    core = step_core(solution, "core", StepStyle())
    assert old in core.verilog
    return replace(core, verilog=core.verilog.replace(old, new, 1))


def wrong_weight(solution):
    (_, symbol), *rest = solution.network.units[3].terms
    network = with_unit(solution.network, "y3", terms=((1, symbol), *rest))
    return step_core(replace(solution, network=network), "core", StepStyle())


FAULTS = {
    "weight": wrong_weight,
    "bias": lambda solution: edited(solution, "y2_sum = -4'sd5", "y2_sum = -4'sd3"),
    "start value": lambda solution: edited(solution, "reg s0 = 1'b1", "reg s0 = 1'b0"),
    "overflow": lambda solution: edited(solution, "wire signed [3:0] y1_sum", "wire signed [2:0] y1_sum"),
    "reset value": lambda solution: edited(solution, "s0 <= 1'b1", "s0 <= 1'b0"),
    "no start value": lambda solution: edited(solution, "reg s1 = 1'b0", "reg s1"),
    "ignores en": lambda solution: edited(solution, "if (en)", "if (1'b1)"),
    "en wins over rst": lambda solution: edited(solution, "if (rst)", "if (rst & ~en)"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_cocotb_catches_a_planted_fault_by_the_outputs_alone(tmp_path, fault):
    solution = solve("tomita3", Options(network="minsky"))
    with pytest.raises(CheckFailed, match=r"after the string \"[01]*\" the output is"):
        simulate(solution, FAULTS[fault](solution), tmp_path, watch_latches=False)


@pytest.mark.parametrize("fault", FAULTS)
def test_the_proof_catches_a_planted_fault(tmp_path, fault):
    solution = solve("tomita3", Options(network="minsky"))
    with pytest.raises(ProofFailed) as failure:
        prove(solution, FAULTS[fault](solution), tmp_path)
    assert failure.value.words is not None


def test_a_large_proof_goes_through_abc_and_still_catches_a_fault(tmp_path, monkeypatch):
    monkeypatch.setattr(proof, "COLLAPSE_ABOVE_MOVES", 0)
    solution = solve("tomita3", Options(network="minsky"))
    prove(solution, step_core(solution, "core", StepStyle()), tmp_path)
    assert "collapse" in (tmp_path / "script.ys").read_text()
    for fault in ("bias", "ignores en"):
        with pytest.raises(ProofFailed, match="string"):
            prove(solution, FAULTS[fault](solution), tmp_path)


@pytest.mark.parametrize("edge", ["negedge clk", "posedge en", "posedge clk or posedge rst"])
def test_the_proof_refuses_another_clock(tmp_path, edge):
    solution = solve("parity")
    with pytest.raises(ProofFailed, match="rising edge of clk"):
        prove(solution, edited(solution, "posedge clk", edge), tmp_path)


def test_the_proofs_string_really_shows_a_deep_fault(tmp_path):
    """A lock that opens on the 40th right symbol, which no random string would find."""
    rows = [(str(k % 3 % 2), f"q{k}", f"q{(k + 1) % 40}", str(int(k == 39))) for k in range(40)]
    rows += [(str(1 - k % 3 % 2), f"q{k}", "q0", "0") for k in range(40)]
    (tmp_path / "lock.kiss2").write_text(kiss2_text(rows))
    solution = solve(tmp_path / "lock.kiss2", Options(network="goudreau"))
    broken = with_unit(solution.network, "y20", bias=-5)
    core = step_core(replace(solution, network=broken), "core", StepStyle())
    with pytest.raises(ProofFailed, match="on the string") as failure:
        prove(solution, core, tmp_path)
    words = failure.value.words
    assert len(words) == 40
    assert broken.run(words)[-1] != solution.run(words)[-1]
    with pytest.raises(CheckFailed, match="the latches hold"):
        simulate(solution, core, tmp_path)


@pytest.mark.parametrize(("network", "epsilon"), [("auto", 1), ("minsky", 1), ("goudreau", 6)])
def test_c3b_holds_in_the_circuit_up_to_epsilon_and_no_further(tmp_path, network, epsilon):
    solution = solve("parity", Options(network=network, epsilon=epsilon))
    core = step_core(solution, "core", StepStyle(instrumented=True))
    assert len(simulate_errors(solution, core, tmp_path, error=epsilon).clocks) == 3
    with pytest.raises(CheckFailed, match="the output is"):
        simulate_errors(solution, core, tmp_path, error=epsilon + 1, watch_latches=False)


@pytest.mark.parametrize("module", ["no_such_module", "json"])
def test_a_bench_that_does_not_run_does_not_pass(tmp_path, module):
    (tmp_path / "top.v").write_text("module top(input wire a); endmodule\n")
    with pytest.raises(SlrnnError):
        run_bench(module, [tmp_path / "top.v"], "top", tmp_path, tests=1)
