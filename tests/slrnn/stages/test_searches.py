import random
from dataclasses import replace

import pytest

from slrnn.options import Options
from slrnn.stages.searches import construct, recode
from slrnn.stages.solving import solve
from slrnn.stages.sources import load
from synth.analysis.complete import complete
from synth.analysis.equivalence import distinguish
from synth.analysis.verify import verify
from synth.errors import CheckFailed, InputError
from synth.readers import read
from tests.machines import any_machine, random_machine
from tests.support import slrnn

CHARLOTTE = """
[states]
Happy = [0, 0]
Mad = [1, 0]
Confused = [0, 1]
Sad = [1, 1]
[inputs]
A = [1, 0]
B = [0, 1]
"""
PARITY = '[states]\neven = "0"\nodd = "1"\n'


@pytest.fixture
def build(tmp_path):
    def built(machine, codes=None, **options):
        if codes is not None:
            (tmp_path / "codes.toml").write_bytes(codes.encode())
            options["codes"] = tmp_path / "codes.toml"
        recoded = complete(recode(machine, Options(**options)))
        construction = construct(recoded, Options(**options))
        return construction, verify(construction.network, recoded)

    return built


def test_charlottes_two_hyperplanes_satisfy_the_papers_sixteen_inequalities(build):
    construction, certificate = build(load("charlotte"), CHARLOTTE)
    units = {unit.name: unit for unit in construction.network.units}
    assert list(units) == ["y0", "y1", "o0"]
    assert certificate.epsilon == 1

    def coefficients(name):
        weights = {factors[0]: weight for weight, factors in units[name].terms}
        return *(weights.get(signal, 0) for signal in ("s1", "s0", "i1", "i0")), -units[name].bias

    a1, a2, a3, a4, b = coefficients("y1")
    assert min(a3, a1 + a3, a2 + a3, a2 + a4, a1 + a2 + a3, a1 + a2 + a4) > b > max(a4, a1 + a4)
    c1, c2, c3, c4, d = coefficients("y0")
    assert min(c4, c1 + c3, c1 + c4, c2 + c4, c1 + c2 + c3, c1 + c2 + c4) > d > max(c3, c2 + c3)


@pytest.mark.parametrize("inputs", ["binary", "onehot"])
def test_parity_on_one_latch_is_refuted_by_its_four_transitions(build, inputs):
    with pytest.raises(CheckFailed) as refusal:
        build(load("parity"), PARITY, inputs=inputs)
    high, low = (
        {line.split("   ")[-1] for line in part.splitlines() if "×" in line}
        for part in str(refusal.value).split("must not fire")
    )
    assert high == {"δ(1, even) = odd", "δ(0, odd) = odd"}
    assert low == {"δ(0, even) = even", "δ(1, odd) = even"}
    assert refusal.value.exit_status == 1


def test_an_output_that_no_hyperplane_gives_names_states(build):
    text = CHARLOTTE.replace("[inputs]\nA = [1, 0]\nB = [0, 1]\n", "")
    machine = load("charlotte")
    happy = machine.states.index("Happy")
    verdicts = tuple(v._replace(value=0) if k == happy else v for k, v in enumerate(machine.state_outputs))
    with pytest.raises(CheckFailed, match=r"(?s)output bit 0.*Mad.*must not.*Sad"):
        build(replace(machine, state_outputs=verdicts), text)


def test_a_hidden_layer_keeps_the_codes(build):
    construction, certificate = build(load("parity"), PARITY, network="layered")
    assert certificate.codes == ((frozenset(),), (frozenset({0}),))
    assert (construction.network.order, construction.network.single_layer) == (1, False)
    assert construction.notes == ("Hidden units: 2.",)


def test_layered_always_succeeds_and_one_layer_is_right_or_refuted(build):
    refuted = 0
    for seed in range(30):
        rng = random.Random(seed)
        machine = any_machine(seed)
        words = rng.sample(range(32), len(machine.states))
        text = "[states]\n" + "".join(
            f'"{s}" = "{w:05b}"\n' for s, w in zip(machine.states, words, strict=True)
        )
        construction, certificate = build(machine, text, network="layered", effort=0.05)
        for word, codes in zip(words, certificate.codes, strict=False):
            assert {sum(1 << latch for latch in code) for code in codes} <= {word}
        try:
            build(machine, text)
        except CheckFailed:
            refuted += 1
            assert construction.notes[-1].startswith("Hidden units")
    assert 0 < refuted < 30


def test_a_hidden_layer_too_large_to_check_is_refused(build, monkeypatch):
    monkeypatch.setattr("synth.search.coded.MAX_HIDDEN_WORK", 100)
    with pytest.raises(InputError, match="for 16 states the limit is 6; try --network first"):
        build(load("jtag"), network="layered")


def test_the_sink_takes_a_free_code_or_another_bit(build, tmp_path):
    path = tmp_path / "ab.toml"
    path.write_text('start = "p"\naccept = ["p"]\n[transitions]\np = { a = "q" }\nq = { b = "p" }\n')
    construction, _ = build(read(path), '[states]\np = "01"\nq = "10"', network="layered")
    assert "the code 00" in construction.notes[0]
    construction, _ = build(read(path), '[states]\np = "0"\nq = "1"', network="layered")
    assert "the code 10" in construction.notes[0]


@pytest.mark.parametrize("network", ["first", "smallest", "layered"])
def test_input_and_output_codes_keep_the_behaviour(build, network):
    machine = load("turnstile")
    text = '[outputs]\nunlock = "0001"\nalarm = "0010"\nrefund = "0100"\nlock = "1000"\n'
    construction, certificate = build(machine, text, inputs="onehot", network=network, epsilon=3)
    assert construction.network.inputs.codes == (1, 2)
    assert construction.network.run([1, 1, 2, 2]) == [(15, 1), (15, 4), (15, 8), (15, 2)]
    assert distinguish(machine, construction.network) is None
    assert certificate.epsilon == 3


def test_a_file_as_people_save_it(build):
    typed = (
        '\ufeff# codes\r\n[STATES]\r\n\tHappy="0 0"\r\n\r\nMad="10" # cross\r\nConfused="01"\r\nSad=[1,1]\r\n'
    )
    typed += '[Inputs]\r\nB="01"\r\nA="10"'
    assert build(load("charlotte"), typed) == build(load("charlotte"), CHARLOTTE)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "holds none of the tables"),
        ("[states]", {}, "is empty"),
        ('even = "0"', {}, "'even' is none of the tables"),
        ("[states]\neven = 01", {}, ":2: not valid TOML"),
        ("[states]\neven = 10", {}, "write bits in quotes"),
        ("[states]\neven = [true]", {}, "is no code"),
        ('[states]\neven = "0"', {}, "no code for 'odd'"),
        ('[states]\neven = "0"\nOdd = "1"', {}, "did you mean 'odd'"),
        ('[states]\neven = "0"\nodd = "0"', {}, "have the same code"),
        ('[states]\neven = "0"\nodd = "01"', {}, "'odd' has 2 bits, but 'even' has 1"),
        ('[outputs]\naccept = "1"', {}, "outputs are bits already"),
        ('[inputs]\n0 = "1"\n1 = "0"', {"inputs": "onehot"}, "drop one"),
        (PARITY, {"network": "smallest"}, "chooses its own state codes"),
    ],
)
def test_bad_codes(build, text, options, message):
    with pytest.raises(InputError, match=message):
        build(load("parity"), text, **options)


@pytest.mark.parametrize("network", ["auto", "minsky", "goudreau", "higher", "first"])
def test_one_hot_inputs_under_each_construction(network):
    machine = random_machine(2, symbols=5)
    solution = solve(machine, Options(inputs="onehot", network=network))
    assert solution.network.inputs.codes == (1, 2, 4, 8, 16)
    assert distinguish(machine, solution.network) is None


def test_a_refusal_exits_1_and_writes_no_network(tmp_path):
    (tmp_path / "codes.toml").write_text(PARITY)
    result = slrnn("solve", "parity", "--codes", tmp_path / "codes.toml", "--out", tmp_path / "out")
    assert result.exit_code == 1
    assert "Farkas certificate" in result.stderr
    assert not (tmp_path / "out" / "network.json").exists()
