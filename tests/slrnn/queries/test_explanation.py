import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from slrnn.options import Options
from slrnn.queries.explanation import Explanation, explain
from slrnn.stages.sources import load
from synth.algebra.activations import SigmoidBase3
from synth.algebra.design import Design
from synth.algebra.dynamics import running
from synth.analysis.complete import complete
from synth.errors import CheckFailed, InputError
from tests.machines import any_machine, random_machine

C = 1
"""The sigmoid's sums are held in units of the gain."""


def explained(name, **design):
    return Explanation(load(name), Design(**design))


def transitions(name, **design):
    return explained(name, **design).outcomes[0]


def test_figure_3():
    outcome = transitions("parity", activation="sigmoid")
    system = outcome.block.system
    assert system.a == [[1, 1, 0, 1, 0], [1, 1, 0, 0, 1], [1, 0, 1, 1, 0], [1, 0, 1, 0, 1]]
    assert system.b == [[C, -C], [-C, C], [-C, C], [C, -C]]
    assert (system.rank, outcome.weights) == (3, None)
    assert system.conflict().times == {0: 1, 1: -1, 2: -1, 3: 1}


def test_figure_4():
    outcome = transitions("parity", order=2, activation="sigmoid")
    one_hot = [(1, 0), (0, 1)]
    by_equation_4 = [[x * y for x in symbol for y in state] for symbol in one_hot for state in one_hot]
    assert outcome.block.system.a == by_equation_4 == np.eye(4).tolist()
    assert outcome.block.system.b == outcome.weights == [[C, -C], [-C, C], [-C, C], [C, -C]]


@pytest.mark.parametrize(("epsilon", "omega", "theta"), [(0, 1, -2), (2, 5, -8)])
def test_figure_6_and_corollary_1(epsilon, omega, theta):
    outcome = transitions("parity", states="split", epsilon=epsilon)
    system = outcome.block.system
    # A unit (u, v) stands for "entered on symbol u from state v", which is the state u xor v.
    units = list(product((0, 1), (0, 1)))
    rows = [(i, j, u ^ v) for i in (0, 1) for j, (u, v) in enumerate(units)]
    assert system.a == [[1, *np.eye(2)[i], *np.eye(4)[j]] for i, j, _ in rows]
    by_equation_18 = [[theta + omega * ((u == i) + (v == k)) for u, v in units] for i, _, k in rows]
    assert system.b == by_equation_18
    assert outcome.weights == [
        [theta] * 4,
        *([omega * (u == i) for u, _ in units] for i in (0, 1)),
        *([omega * (v == a ^ b) for _, v in units] for a, b in units),
    ]
    assert system.rank == 4 + 2 - 1
    assert omega > 2 * epsilon and omega + epsilon < -theta <= 2 * omega - epsilon
    for sums, (i, _, k) in zip(np.array(system.a) @ outcome.weights, rows, strict=True):
        for error in (-epsilon, epsilon):
            assert [total + error >= 0 for total in sums] == [unit == (i, k) for unit in units]


@pytest.mark.parametrize("name", ["charlotte", "tomita3", "mod5", "turnstile"])
def test_theorem_1_for_any_encoding(name, tmp_path):
    machine, rng = load(name), random.Random(1)
    m, n = len(machine.inputs.symbols), len(machine.states)
    local = transitions(name, activation="sigmoid").block.system
    assert local.rank == m + n - 1
    in_the_proof = [{0: 1, j: -1, i * n: -1, i * n + j: 1} for i in range(1, m) for j in range(1, n)]
    assert local.relations() == in_the_proof
    for _ in range(4):
        lines = []
        for table, names in (("states", machine.states), ("inputs", machine.inputs.symbols)):
            words = rng.sample(range(1 << 20), len(names))
            lines += [f"[{table}]", *(f'"{s}" = "{w:020b}"' for s, w in zip(names, words, strict=True))]
        (tmp_path / "codes.toml").write_text("\n".join(lines))
        system = transitions(name, codes=tmp_path / "codes.toml", activation="gs3").block.system
        assert system.rank == np.linalg.matrix_rank(np.array(system.a, float)) <= m + n - 1


@pytest.mark.parametrize(
    "design",
    [
        {"order": 2, "activation": "hard"},
        {"order": 2, "activation": "gs3"},
        {"order": 2, "activation": "sigmoid"},
        {"order": 2, "activation": "stairs", "spare": 1},
        {"order": 9, "activation": "gs3", "states": "binary", "inputs": "binary"},
        {"order": "powers"},
        {"order": "powers", "activation": "gs3"},
    ],
    ids=str,
)
def test_theorem_3_full_rank_runs_any_machine(design):
    ran = 0
    for seed in range(14):
        machine = any_machine(seed)
        if len(machine.states) << machine.inputs.bits > 24:
            continue
        explanation = Explanation(machine, Design(outputs="state", **design))
        system = explanation.outcomes[0].block.system
        assert system.rank == len(system.a)
        words = explanation.random_words(40, seed)
        outputs = explanation.run(words).outputs
        wanted = explanation.machine.run(words)
        assert all(cube.holds(word) for cube, word in zip(wanted, outputs, strict=True))
        ran += 1
    assert ran >= 3


@pytest.mark.parametrize("activation", ["hard", "sigmoid"])
@pytest.mark.parametrize("outputs", ["layer", "late"])
@pytest.mark.parametrize("name", ["charlotte", "tomita3", "turnstile"])
def test_theorem_2_runs_with_either_augmentation(name, outputs, activation):
    explanation = explained(name, states="split", outputs=outputs, activation=activation)
    assert all(outcome.solved for outcome in explanation.outcomes)
    for words in product((0, 1), repeat=5):
        assert explanation.run(words).outputs == [cube.value for cube in complete(load(name)).run(words)]


def test_a_first_order_output_needs_augmenting():
    explanation = explained("parity", states="split", outputs="state")
    assert explanation.model.transition_block.units[explanation.outcomes[0].inseparable.unit] == "o1"
    with pytest.raises(CheckFailed, match="nothing to run"):
        explanation.run([0])


def test_an_output_layer_cannot_give_a_mealy_output_from_the_state_alone():
    assert "A Mealy output needs --states split" in explained("turnstile", order=2).text()


def test_free_weights_leave_the_sums_alone():
    block = transitions("mod3", order=2, spare=2, activation="gs3").block
    a, directions = np.array(block.system.a), block.system.free_directions()
    assert len(directions) == 2 * 2
    assert not (a @ np.array(list(directions.values())).T).any()
    chosen = [[7] * len(block.units)] * len(block.terms)
    weights = block.system.solve(chosen)
    assert (a @ weights).tolist() == block.sums
    assert all(weights[column] == chosen[column] for column in directions)


def test_gs3_is_exact_after_100_000_symbols():
    explanation = explained("parity", order=2, activation="gs3")
    assert set(explanation.model.vectors[0]) == {Fraction(1, 10), Fraction(9, 10)}
    words = random.Random(1).choices((0, 1), k=100_000)
    run = explanation.run(words)
    assert (run.drift, run.wrong) == (0, 0)
    assert run.outputs == [0, *(np.cumsum(words) % 2)]


def test_a_wrong_weight_is_not_exact():
    explanation = explained("parity", order=2, activation="gs3")
    (block, weights), layer = explanation.layers
    doubled = [[2 * weight for weight in row] for row in weights]
    with pytest.raises(CheckFailed, match="c2"):
        running.run(explanation.model, [(block, doubled), layer], [1, 1])
    swapped = [row[::-1] for row in weights]
    run = running.run(explanation.model, [(block, swapped), layer], [0, 0, 0])
    assert (run.outputs, run.wrong, run.drift) == ([0, 1, 0, 1], 2, Fraction(4, 5))
    assert SigmoidBase3()(-2) == Fraction(1, 10)


def test_equation_14_has_one_neuron_and_one_input():
    explanation = explained("mod3", order="powers")
    block = explanation.outcomes[0].block
    assert (block.signals, block.units) == (["x1", "y1"], ["y1"])
    for row, values in zip(block.rows, block.system.a, strict=True):
        x, y = row.signals
        assert values == [x ** ((c - 1) % 2 + 1) * y ** ((c - 1) // 2 + 1) for c in range(1, 7)]
    for number in range(64):
        assert explanation.run([int(bit) for bit in f"{number:b}"]).outputs[-1] == (number % 3 == 0)


@pytest.mark.parametrize(
    "design", [{"order": 2}, {"states": "split"}, {"order": 4, "states": "binary"}], ids=str
)
def test_the_gain_maps_every_corner_of_a_region_into_the_next(design):
    explanation = explained("mod3", activation="sigmoid", **design)
    gain, radius = map(float, explanation.stability[:2])
    for block, weights in explanation.layers:
        for row in block.rows:
            # Sums are linear in each latch, so their extremes are at the corners.
            for corner in product(*((y, abs(y - radius)) for y in row.signals[block.inputs :])):
                signals = np.array([*row.signals[: block.inputs], *corner], float)
                sums = (
                    gain * np.array([signals[list(t)].prod() for t in block.terms]) @ np.array(weights, float)
                )
                assert np.abs(1 / (1 + np.exp(-sums)) - row.levels).max() <= radius
    words = explanation.random_words(3000, 1)
    run = explanation.run(words)
    assert run.wrong == 0 and 0 < run.drift <= radius
    assert running.run(explanation.model, explanation.layers, words, Fraction(1)).wrong > 0


@pytest.mark.parametrize("outputs", ["state", "layer", "late"])
def test_a_sigmoid_network_runs_as_equations_1_and_2_say(outputs):
    explanation = explained("mod3", activation="sigmoid", order=2, outputs=outputs)
    (block, weights), model = explanation.layers[0], explanation.model
    words, state = explanation.random_words(2500, 1), model.table.start
    latches, drift, gain = model.vectors[state], 0, float(explanation.stability.gain)
    for word in words:
        signals = np.array([*model.inputs[word], *latches], float)
        sums = np.array([signals[list(term)].prod() for term in block.terms]) @ np.array(weights, float)
        latches, state = 1 / (1 + np.exp(-gain * sums)), model.table.targets[state][word]
        drift = max(drift, np.abs(latches - model.vectors[state]).max())
    run = explanation.run(words)
    assert run.outputs == [cube.value for cube in explanation.machine.run(words)]
    assert run.drift == pytest.approx(drift)


def test_hyperplanes_may_exist_where_the_equations_have_no_solution():
    explanation = explained("charlotte", states="binary")
    assert not explanation.outcomes[0].solved
    assert "these hyperplanes give every sign" in explanation.text()
    assert explanation.run([0, 1, 0, 0, 1]).outputs == [1, 1, 1, 1, 0, 0]


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"order": 0}, "order must be"),
        ({"activation": "sigmiod"}, "activation must be one of hard, sigmoid"),
        ({"outputs": None}, "outputs must be one of"),
        ({"order": "powers", "activation": "hard"}, "many exact values"),
        ({"order": "powers", "states": "binary"}, "its own codes"),
        ({"activation": "gs3", "epsilon": 1}, "hard alone"),
        ({"states": "split", "inputs": "binary"}, "one-hot inputs"),
        ({"order": 5}, "exact algebra stops"),
    ],
)
def test_designs_that_are_refused(design, message):
    with pytest.raises(InputError, match=message):
        explained("jtag", **design)


def test_late_outputs_have_the_same_limit_of_rows():
    with pytest.raises(InputError, match="128 symbols in 12 pairs of a state and an output"):
        Explanation(random_machine(1, states=4, symbols=128), Design(outputs="late"))


def test_options_that_build_a_network_are_not_ignored():
    with pytest.raises(InputError, match="--epsilon does not apply to explain"):
        explain("parity", options=Options(epsilon=2))
