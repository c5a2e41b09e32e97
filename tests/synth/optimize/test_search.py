import random
from dataclasses import replace

import pytest

from synth.analysis.complete import complete
from synth.analysis.verify import verify
from synth.optimize import codes
from synth.optimize.cooling import Attempt, cool
from synth.optimize.export import network_of
from synth.optimize.search import search
from synth.optimize.table import tabulate
from synth.optimize.twolevel import first_circuit
from tests.machines import machine_of, random_machine, random_table
from tests.synth.optimize.tables import meets, shift_register, with_reset_input, with_strobes


def dense_circuit(machine, **options):
    table = tabulate(machine)
    return first_circuit(table, codes.dense(codes.affinities(table), 0, random.Random(1)), **options)


@pytest.mark.parametrize("seed", range(24))
def test_a_circuit_is_right_before_and_after_cooling(seed):
    rows = random_table(seed, states=2 + seed % 11, inputs=1 + seed % 7, outputs=1 + seed % 4)
    machine = machine_of([list, with_reset_input, with_strobes][seed % 3](rows))
    table = tabulate(machine)
    first = (
        first_circuit(table, codes.one_hot(table)) if seed % 2 else dense_circuit(machine, restarting=True)
    )
    cooled = cool(Attempt(first, 2 + seed % 4), 8000, 0, seed)
    assert meets(network_of(first), machine)
    assert meets(network_of(cooled.circuit), machine)
    assert (cooled.late == 0) == (cooled.circuit.depth <= cooled.depth)


def test_a_table_of_several_blocks():
    machine = complete(random_machine(1, states=70, symbols=16))
    first = dense_circuit(machine)
    cooled = cool(Attempt(first, 8), 3000, 0, 1).circuit
    assert first.table.blocks == 3
    assert cooled.cells < first.cells
    assert meets(network_of(cooled), machine)


def test_a_wrong_circuit_is_noticed():
    machine = machine_of(shift_register(3))
    first = dense_circuit(machine)
    wrong = replace(first, loads=(first.loads[0].inverse(), *first.loads[1:]))
    assert not meets(network_of(wrong), machine)
    with pytest.raises(AssertionError, match="wrong circuit"):
        cool(Attempt(wrong, 3), 100, 0, 1)


@pytest.mark.parametrize("kind", ["moore", "acceptor"])
@pytest.mark.parametrize("seed", range(3))
def test_no_wire_leads_from_an_input_to_a_moore_output(kind, seed):
    machine = complete(random_machine(seed, states=20, kind=kind, missing=0.1))
    network = network_of(search(machine, "area", 0.01, seed))
    read = set(network.output_units)
    for unit in reversed(network.units):
        read |= unit.reads() if unit.name in read else set()
    assert read.isdisjoint(network.input_names)
    assert meets(network, machine)


def test_a_shift_register_is_recognised_in_its_table():
    circuit = search(machine_of(shift_register(3)), "balanced", 0.2, 1)
    assert (len(circuit.loads), circuit.inner, circuit.cells) == (3, (), 4)


def test_goals_pull_in_their_own_directions():
    machine = machine_of(random_table(3, states=12, inputs=5, missing=0))
    small, fast = (search(machine, goal, 0.1, 1) for goal in ("area", "speed"))
    assert small.cells < fast.cells
    assert fast.depth < small.depth


def test_the_seed_alone_decides_the_result():
    machine = machine_of(random_table(4, states=10))
    first, other, again = (network_of(search(machine, "balanced", 0.02, seed)) for seed in (1, 2, 1))
    assert first == again != other


def test_the_number_of_cores_does_not_change_the_result(monkeypatch):
    machine = machine_of(random_table(4, states=10))

    def network_on(cores):
        monkeypatch.setattr("synth.parallel.process_cpu_count", lambda: cores)
        return network_of(search(machine, "balanced", 0.2, 1))

    assert network_on(1) == network_on(5)


def test_kept_states_have_codes_of_their_own():
    ring = [(bit, f"q{k}", f"q{(k + 1) % 6}", str(k % 2)) for k in range(6) for bit in "01"]
    machine = machine_of(ring)
    merged, kept = (network_of(search(machine, "area", 0.02, 1, keep)) for keep in (False, True))
    held = [contents for group in verify(kept, machine).codes for contents in group]
    assert len(set(held)) == len(held) >= 6
    assert len(merged.latches) == 1


def test_too_many_codes_lead_to_one_code_a_state(monkeypatch):
    machine = complete(random_machine(2, states=24, symbols=2))

    def most_codes():
        return max(map(len, verify(network_of(search(machine, "speed", 0.02, 1)), machine).codes))

    assert most_codes() > 1
    monkeypatch.setattr("synth.optimize.search.MOST_CODES", 24)
    assert most_codes() == 1


def test_forty_input_bits():
    machine = machine_of(random_table(5, states=10, inputs=40))
    certificate = verify(network_of(search(machine, "balanced", 0.02, 1)), machine)
    assert all(certificate.codes[state] for state in machine.routes())


@pytest.mark.parametrize(
    "rows",
    [
        [("0", "a", "a", "1"), ("1", "a", "a", "0")],
        [("-", "a", "b", "01"), ("-", "b", "a", "01")],
        [("1", "a", "*", "-")],
    ],
    ids=["one state", "constant outputs", "nothing specified"],
)
@pytest.mark.parametrize("effort", [1e-9, 0.01])
def test_a_machine_that_needs_no_memory_gets_no_latch(rows, effort):
    machine = machine_of(rows)
    network = network_of(search(machine, "speed", effort, 1))
    assert not network.latches
    assert meets(network, machine)
