import random
from dataclasses import replace

import pytest

from slrnn import Options, solve
from synth import storage
from synth.analysis.certify import certify
from synth.analysis.complete import complete
from synth.analysis.minimise import minimise
from synth.construct import classic, exact, minsky, products
from synth.errors import CheckFailed, InputError
from synth.readers import read
from tests.machines import kiss2_text, random_machine, random_table
from tests.oracles import SavedNetwork, table_step

CONSTRUCTIONS = ["minsky", "goudreau", "higher"]


@pytest.mark.parametrize(
    ("example", "construction", "latches", "order"),
    [
        ("parity", "minsky", 4, 1),
        ("charlotte", "minsky", 9, 1),
        ("mod5", "minsky", 10, 1),
        ("charlotte", "goudreau", 4, 2),
        ("jtag", "higher", 4, 5),
    ],
)
def test_the_papers_sizes(example, construction, latches, order):
    network = solve(example, Options(network=construction)).network
    assert (len(network.latches), network.order, network.single_layer) == (latches, order, True)


def test_corollary_1_gives_minskys_own_weights():
    network = solve("parity", Options(network="minsky", epsilon=0)).network
    recurrent = network.units[:4]
    assert {unit.bias for unit in recurrent} == {-2}
    assert {weight for unit in recurrent for weight, _ in unit.terms} == {1}


@pytest.mark.parametrize("construction", CONSTRUCTIONS)
@pytest.mark.parametrize("open_inputs", ["hold", "free"])
def test_a_saved_network_follows_its_table_within_c3b(tmp_path, construction, open_inputs):
    for seed in range(12):
        rng, epsilon, rows = random.Random(seed), seed % 4, random_table(seed, inputs=3 + seed % 5)
        (tmp_path / "m.kiss2").write_text(kiss2_text(rows))
        solution = solve(
            tmp_path / "m.kiss2", Options(network=construction, open=open_inputs, epsilon=epsilon)
        )
        saved, bits = SavedNetwork(storage.dumps(solution)), len(rows[0][0])
        assert solution.epsilon >= epsilon
        state, latches = rows[0][1], saved.start
        for _ in range(100):
            word = rng.getrandbits(bits)
            target, want = table_step(rows, state, f"{word:0{bits}b}")
            if open_inputs == "hold":
                target, want = target or state, want.replace("-", "0")
            latches, output, sums = saved.step(latches, word)
            assert all(bit in ("-", got) for bit, got in zip(want, f"{output:03b}", strict=True))
            assert all(total >= epsilon or total <= -epsilon - 1 for total in sums)
            state, latches = (target, latches) if target else (rows[0][1], saved.start)


@pytest.mark.parametrize("construction", CONSTRUCTIONS)
@pytest.mark.parametrize("kind", ["acceptor", "moore", "mealy"])
def test_named_machines_with_missing_moves(construction, kind):
    for seed in range(12):
        rng = random.Random(seed)
        solution = solve(
            random_machine(seed, 1 + seed, 1 + seed % 5, kind, 0.15),
            Options(network=construction, keep_states=seed % 2 == 0),
        )
        for _ in range(20):
            words = [rng.getrandbits(solution.network.inputs.bits) for _ in range(6)]
            assert solution.network.run(words) == solution.source.run(words)


def test_the_system_corrects_a_wrong_outline():
    machine = minimise(complete(random_machine(4, symbols=2)))
    right = products.goudreau(machine)
    doubled = tuple(unit._replace(terms=tuple((2 * w, f) for w, f in unit.terms)) for unit in right.units)
    assert exact.solved(replace(right, units=doubled), machine) == right


def test_a_closed_form_that_misses_the_right_hand_side_is_refused():
    machine = complete(random_machine(4, states=50, symbols=2))
    built = classic.construct(machine, "goudreau")
    with pytest.raises(CheckFailed, match="do not solve"):
        certify(built._replace(network=built.network.scaled(1)), machine)


def test_wide_inputs_are_never_enumerated(tmp_path):
    rows = [("--" * k + "11" + "--" * (49 - k), "ok", "fault", "1") for k in range(50)]
    (tmp_path / "m.kiss2").write_text(kiss2_text([*rows, ("0" * 100, "fault", "ok", "0")]))
    for construction in CONSTRUCTIONS:
        network = solve(tmp_path / "m.kiss2", Options(network=construction)).network
        assert [output.value for output in network.run([5, 3 << 60, 3, 0, 3])] == [0, 1, 0, 0, 1]


def test_a_network_past_the_limit_is_refused():
    with pytest.raises(InputError, match="--network goudreau"):
        minsky.minsky(random_machine(1, states=3, symbols=3000))


def test_every_real_table_under_every_construction(corpus):
    for path in sorted(corpus.glob("kiss2/*.kiss2")):
        for construction in CONSTRUCTIONS:
            solution = solve(read(path), Options(network=construction))
            assert solution.epsilon == 1
            assert solution.network.single_layer
