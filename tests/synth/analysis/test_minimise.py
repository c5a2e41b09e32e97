import random

import pytest

from synth.analysis.complete import complete
from synth.analysis.minimise import minimise
from synth.readers import read
from tests.machines import random_machine


def classes(machine):
    """Moore's refinement, word by word."""
    words, states = range(1 << machine.inputs.bits), list(machine.routes())
    label = dict.fromkeys(states, 0)
    for _ in states:
        moves = {s: [machine.move(s, word) for word in words] for s in states}
        keys = {
            s: tuple((machine.output(s, move), label.get(move.target)) for move in moves[s]) for s in states
        }
        label = {s: list(keys.values()).index(keys[s]) for s in states}
    return len(set(label.values()))


@pytest.mark.parametrize("kind", ["acceptor", "moore", "mealy"])
@pytest.mark.parametrize("open_inputs", ["hold", "free"])
def test_as_few_states_as_naive_refinement_and_the_same_answers(kind, open_inputs):
    rng, merged = random.Random(1), 0
    for seed in range(80):
        machine = complete(
            random_machine(seed, rng.randint(1, 14), rng.randint(1, 2), kind, 0.2), open_inputs
        )
        small = minimise(machine)
        assert len(small.states) == classes(machine)
        merged += len(small.states) < len(machine.routes())
        for _ in range(10):
            words = rng.choices([0, 1], k=12)
            assert small.run(words) == machine.run(words)
    assert merged


def test_guards_that_are_cut_differently_still_merge(tmp_path):
    (tmp_path / "m.kiss2").write_text("1- a b 1\n0- a a 0\n10 b a 1\n11 b b 1\n00 b b 0\n01 b a 0\n")
    assert minimise(read(tmp_path / "m.kiss2")).states == ("a",)
