import random
from dataclasses import replace
from itertools import product

import pytest

from slrnn import Options, solve
from synth.analysis.certify import tolerance
from synth.analysis.complete import complete
from synth.analysis.extract import machine_of
from synth.analysis.strings import covering_strings
from synth.analysis.verify import Disagreement, verify
from synth.model.network import Unit
from tests.machines import random_machine, random_network


@pytest.mark.parametrize("seed", range(40))
def test_any_network_runs_the_machine_extracted_from_it_within_the_bound_found(seed):
    network, rng = random_network(seed), random.Random(seed)
    machine = machine_of(network, "m")
    for _ in range(10):
        words = rng.choices(range(8), k=10)
        assert machine.run(words) == network.run(words)
    codes = [contents for group in verify(network, machine).codes for contents in group]
    sums = [total for contents in codes for word in range(8) for total in network.step(contents, word).sums]
    assert tolerance(network) == min(total if total >= 0 else -total - 1 for total in sums)


def test_a_wrong_weight_gives_a_shortest_string():
    good = solve("tomita7", Options(network="goudreau"))
    caught = 0
    for k, (name, bias, terms) in enumerate(good.network.units):
        for lost in range(len(terms)):
            units = [*good.network.units]
            units[k] = Unit(name, bias, terms[:lost] + terms[lost + 1 :])
            bad = replace(good.network, units=tuple(units))
            strings = (words for length in range(8) for words in product([0, 1], repeat=length))
            shortest = next((words for words in strings if bad.run(words) != good.run(words)), None)
            if shortest is None:
                verify(bad, good.source)
                continue
            with pytest.raises(Disagreement) as found:
                verify(bad, good.source)
            assert len(found.value.words) == len(shortest)
            assert bad.run(found.value.words)[-1] != good.run(found.value.words)[-1]
            caught += 1
    assert caught > 5


def test_covering_strings_take_every_transition():
    machine = complete(random_machine(2, states=40, symbols=5, missing=0.2))
    strings = covering_strings(machine, random.Random(1))
    taken = {step for words in strings for step in zip(machine.walk(words), words, strict=False)}
    assert taken == set(product(machine.routes(), range(8)))
