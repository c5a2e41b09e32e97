import itertools

import numpy as np
import pytest

from synth.learn.network.gradients import gradient
from synth.learn.network.insertion import insert
from synth.learn.network.recurrent import Architecture
from synth.learn.table import Table
from synth.learn.tree import PrefixTree

RULES = Table(np.array([[1, -1, 0], [-1, 0, -1]]), np.array([1, 0]))
STRINGS = [words for length in range(5) for words in itertools.product(range(3), repeat=length)][::3]
EXAMPLES = [(words, sum(words) % 3 == 0) for words in STRINGS]
TREE = PrefixTree(EXAMPLES, 3)
IMPORTANCE = np.linspace(0.5, 1.5, len(EXAMPLES))


def error(network):
    """The cross-entropy, a string and a symbol at a time, with no code of the learner's."""
    total = 0
    for (words, label), importance in zip(EXAMPLES, IMPORTANCE, strict=True):
        state = network.start
        for word in words:
            state = np.append(state, 1) @ network.weights[:, word]
            state = np.tanh(state) if network.activation == "tanh" else state
        total += importance * np.logaddexp(0, (-1 if label else 1) * (np.append(state, 1) @ network.output))
    return total


@pytest.mark.parametrize("method", ["rtrl", "bptt"])
@pytest.mark.parametrize(
    ("order", "activation", "units"), [("second", "tanh", 4), ("second", "linear", 4), ("first", "tanh", 9)]
)
def test_the_gradient_by_each_free_weight_agrees_with_finite_differences(order, activation, units, method):
    shape = Architecture(order, activation, units, 3)
    student = insert(RULES, shape, np.random.default_rng(1), 1.0)

    def network(blocks):
        return shape.assemble(blocks, student.codes[0], np.float64)

    found = gradient(network(student.blocks), TREE, IMPORTANCE, method)
    by_block = shape.by_block(found.weights, found.output)
    for k, system in enumerate(student.systems):
        free = student.blocks[k][system.free]
        expected = np.zeros_like(free)
        for place in np.ndindex(free.shape):
            for sign in (1, -1):
                moved, blocks = free.copy(), list(student.blocks)
                moved[place] += sign * 1e-6
                blocks[k] = system.solution(moved)
                expected[place] += sign * error(network(blocks)) / 2e-6
        assert np.abs(expected).max() > 1e-3
        np.testing.assert_allclose(system.free_gradient(by_block[k]), expected, atol=1e-6, rtol=1e-6)


@pytest.mark.parametrize("method", ["rtrl", "bptt"])
def test_hard_limiters_run_on_signs_and_learn_by_the_slope_of_tanh(method):
    shape = Architecture("second", "hard", 3, 1)
    student = insert(Table.blank(1, 1), shape, np.random.default_rng(2), 1.0)
    network = shape.assemble(student.blocks, student.codes[0], np.float64)
    inputs = np.append(network.start, 1)
    sums = inputs @ network.weights[:, 0]
    miss = 1 / (1 + np.exp(-np.append(np.sign(sums), 1) @ network.output)) - 1
    found = gradient(network, PrefixTree([((0,), True)], 1), np.ones(1), method)
    np.testing.assert_allclose(
        found.weights[:, 0], np.outer(inputs, miss * network.output[:-1] / np.cosh(sums) ** 2)
    )
