import itertools

import numpy as np
import pytest

from synth.learn.network.insertion import insert
from synth.learn.network.recurrent import Architecture
from synth.learn.network.training import Lessons, Recipe, train
from synth.learn.table import Table
from synth.learn.tree import PrefixTree

# The strings show the parity of ones. Only the rules know that the symbol 2 changes it too.
RULES = Table(np.array([[0, -1, 1], [-1, -1, 0]]), np.array([0, 1]))
EXAMPLES = [(w, sum(w) % 2 == 1) for length in range(7) for w in itertools.product((0, 1), repeat=length)]
RULED = [((0,) * 5 + (2,) * length, length % 2 == 1) for length in (*range(8), 500, 501)]
SHAPES = [
    Architecture("second", "tanh", 12, 3),
    Architecture("second", "hard", 12, 3),
    Architecture("second", "linear", 4, 3),
    Architecture("first", "tanh", 14, 3),
    Architecture("first", "hard", 14, 3),
]


def wrong(student, examples):
    network, tree = student.network(), PrefixTree(examples, 3)
    return int(((network.belief(network.run(tree)[0][tree.ends]) > 0.5) != tree.labels).sum())


def course(student, method, updates):
    rng = np.random.default_rng(1)
    recipe = Recipe(rate=0.03, noise=0.05, decay=0.3, short_first=True)
    return itertools.islice(train(student, Lessons(EXAMPLES, 3, rng), recipe, method, rng), updates)


@pytest.mark.parametrize("method", ["rtrl", "bptt"])
@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: f"{shape.order}-{shape.activation}")
def test_the_rules_equations_hold_after_every_update(shape, method):
    student = insert(RULES, shape, np.random.default_rng(1), 0.1)
    first = list(student.blocks)
    assert sum(len(system.a) for system in student.systems) >= 5
    for _ in course(student, method, 40):
        for system, weights in zip(student.systems, student.blocks, strict=True):
            np.testing.assert_allclose(system.a @ weights, system.b, rtol=0, atol=1e-9)
    assert max(np.abs(a - b).max() for a, b in zip(first, student.blocks, strict=True)) > 0.1
    assert wrong(student, RULED) == 0


@pytest.mark.parametrize("order", ["first", "second"])
def test_training_starts_near_the_least_solution_with_no_weight_zero(order):
    student = insert(RULES, Architecture(order, "tanh", 14, 3), np.random.default_rng(1), 0.1)
    system, weights = student.systems[0], student.blocks[0]
    least = np.linalg.lstsq(system.a, system.b)[0]
    assert len(system.free) > 0
    assert np.abs(weights - least)[:14].mean() < 0.05
    assert np.abs(weights).min() > 0


def test_hints_forget_a_rule_that_the_constrained_learner_keeps():
    kept, hinted = (insert(RULES, SHAPES[0], np.random.default_rng(1), 0.1) for _ in range(2))
    hinted.release()
    assert wrong(hinted, RULED) == 0
    for student in (kept, hinted):
        list(course(student, "rtrl", 200))
        assert wrong(student, EXAMPLES) == 0
    assert wrong(kept, RULED) == 0
    assert wrong(hinted, RULED[:8]) > 0
