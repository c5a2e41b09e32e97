from itertools import product

import pytest

from slrnn.stages.sources import load
from synth.analysis.complete import complete
from synth.analysis.minimise import minimise
from synth.analysis.verify import verify
from synth.search.first import first
from synth.search.smallest import claims, smallest, weight_sizes
from tests.machines import any_machine

LATCHES = {"parity": 2, "charlotte": 2, "mod3": 3, "mod5": 4}
LATCHES |= {f"tomita{k}": count for k, count in enumerate([1, 2, 3, 3, 3, 3, 3], 1)}


def prepared(name):
    return minimise(complete(load(name)))


@pytest.mark.parametrize("name", LATCHES)
def test_the_least_latch_counts_are_found_and_proved(name):
    machine = prepared(name)
    result = smallest(machine)
    verify(result.network, machine)
    assert len(result.network.latches) == result.least_latches == LATCHES[name]
    assert (result.network.order, result.network.single_layer) == (1, True)
    assert claims(result)[0].startswith("Proved")


def gates(signals):
    """Each threshold function of up to three signals, with the least (largest, total) of its weights."""
    points = list(product((0, 1), repeat=signals))
    tables = {}
    for *weights, bias in product(*[range(-2, 3)] * signals, range(-6, 6)):
        table = tuple(int(bias + sum(w * x for w, x in zip(weights, p, strict=True)) >= 0) for p in points)
        cost = max(map(abs, weights)), sum(map(abs, weights))
        tables[table] = min(cost, tables.get(table, cost))
    return tables


def lightest_with_two_latches(machine):
    """By trying every network, from every start code; None if none runs the machine."""
    neurons, outputs, costs = gates(3), gates(2), []
    assert (len(neurons), len(outputs)) == (104, 14)
    for high, low, start in product(neurons, neurons, range(4)):
        state_of = {start: machine.start}
        for code in (queue := [start]):
            steps = [
                (2 * high[4 * a + code] + low[4 * a + code], machine.move(state_of[code], a)) for a in (0, 1)
            ]
            for following, move in steps:
                if following not in state_of:
                    state_of[following] = move.target
                    queue.append(following)
            if any(state_of[following] != move.target for following, move in steps):
                break
        else:
            for table, cost in outputs.items():
                if all(table[code] == machine.state_outputs[state].value for code, state in state_of.items()):
                    largest, totals = zip(neurons[high], neurons[low], cost, strict=True)
                    costs.append((max(largest), sum(totals)))
    return min(costs, default=None)


@pytest.mark.parametrize("name", ["parity", "charlotte", "tomita2", "tomita4", "tomita5", "tomita6", "mod3"])
def test_the_proofs_agree_with_trying_every_two_latch_network(name):
    machine = prepared(name)
    result, lightest = smallest(machine), lightest_with_two_latches(machine)
    assert (lightest is None) == (result.least_latches > 2)
    if lightest is not None:
        sizes = weight_sizes(result.network)
        assert (max(sizes), sum(sizes)) == lightest
        assert (result.least_weight, result.least_total) == (lightest[0], True)


def test_parity_needs_a_state_with_two_codes():
    machine = prepared("parity")
    assert max(map(len, verify(smallest(machine).network, machine).codes)) == 2


def test_spent_effort_gives_a_right_network_and_a_bound():
    machine = prepared("jtag")
    result = smallest(machine, effort=0.01)
    verify(result.network, machine)
    assert result.least_latches == 4 < len(result.network.latches)
    assert "The effort ran out" in claims(result)[0]
    assert "at least 4" in claims(result)[0]
    assert "not proved" in claims(result)[1]


@pytest.mark.parametrize("open_inputs", ["hold", "free"])
def test_random_machines(open_inputs):
    for seed in range(25):
        machine = minimise(complete(any_machine(seed), open_inputs))
        result = smallest(machine, effort=0.05)
        verify(result.network, machine)
        assert result.least_latches <= len(result.network.latches) <= len(first(machine, 0.05).latches)
        assert (result.network.order, result.network.single_layer) == (1, True)
