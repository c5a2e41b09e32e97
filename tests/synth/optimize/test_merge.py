import random
from itertools import product

import pytest

from slrnn.stages.sources import load
from synth.model.words import ANY
from synth.optimize.merge import compatible_states, merged_tables
from synth.optimize.table import tabulate
from tests.machines import machine_of, random_table


def move_pairs(first, second, start):
    """Every pair of moves that two machines make together from a pair of states."""
    pairs = [start]
    for left, right in pairs:
        for word in range(1 << first.inputs.bits):
            moves = first.move(left, word), second.move(right, word)
            yield moves
            targets = moves[0].target, moves[1].target
            if targets[0] is not None and targets not in pairs:
                pairs.append(targets)


def sparse_machine(seed):
    return machine_of(random_table(seed, states=9, inputs=2, outputs=1, missing=0.3))


@pytest.mark.parametrize("seed", range(10))
def test_states_are_compatible_unless_a_string_tells_them_apart(seed):
    machine = sparse_machine(seed)
    fits = compatible_states(tabulate(machine))
    for pair in product(range(len(machine.states)), repeat=2):
        alike = all(a.output.meets(b.output) for a, b in move_pairs(machine, machine, pair))
        assert bool(fits[pair[0]] >> pair[1] & 1) == alike


@pytest.mark.parametrize("seed", range(4, 12))
def test_a_merged_machine_says_all_that_the_table_says(seed):
    machine = sparse_machine(seed)
    tables = merged_tables(tabulate(machine), random.Random(seed), 4)
    assert tables
    for merged in (table.machine for table in tables):
        assert len(merged.states) < len(machine.states)
        for given, kept in move_pairs(machine, merged, (machine.start, merged.start)):
            assert given.output == ANY or kept.output.merge(given.output) == kept.output
            assert given.output.meets(kept.output)


@pytest.mark.parametrize(("name", "states"), [("lion9", 4), ("train11", 4), ("ex3", 4), ("ex7", 3)])
def test_benchmark_machines_shrink_to_a_two_bit_state(corpus, name, states):
    tables = merged_tables(tabulate(load(corpus / "kiss2" / f"{name}.kiss2")), random.Random(1), 1)
    assert len(tables[0].machine.states) <= states
