import random
import subprocess
import sys
from dataclasses import replace

import pytest

from slrnn.devices import fitting
from slrnn.devices.fitting import fit
from slrnn.options import Options
from slrnn.stages.solving import solve
from synth.engine.shape import Shape
from synth.engine.weights import DoesNotFit
from synth.errors import CheckFailed, InputError, SlrnnError
from synth.model.alphabet import Alphabet
from synth.model.nfa import Arc, Nfa
from tests.machines import any_machine, random_machine
from tests.regexes import patterns_of

SHAPE = Shape(neurons=72, weight_bits=5, output_bits=8)


def assert_runs_its_source(fitted, rng):
    source = fitted.solution.source
    strings = [[rng.getrandbits(source.inputs.bits) for _ in range(rng.randint(1, 20))] for _ in range(30)]
    outputs = fitted.weights.last_outputs([words + [0] * source.moore for words in strings])
    assert all(source.run(words)[-1].holds(output) for words, output in zip(strings, outputs, strict=True))


def test_random_machines_of_every_kind_run_on_their_weights():
    for seed in range(60):
        assert_runs_its_source(fit(any_machine(seed), SHAPE), random.Random(seed))


def test_random_nfas_run_on_their_weights():
    for rng in map(random.Random, range(40)):
        arcs = [Arc(rng.randrange(8), rng.choice([0, 1, 2, 0, 1, None]), rng.randrange(8)) for _ in range(18)]
        nfa = Nfa(
            name="nfa",
            inputs=Alphabet.named("abc"),
            states=tuple("stuvwxyz"),
            starts=frozenset(rng.sample(range(8), 2)),
            accepting=frozenset([7]),
            arcs=tuple(arcs),
        )
        assert_runs_its_source(fit(nfa, SHAPE), rng)


def test_the_corpus_either_runs_on_its_weights_or_is_refused(corpus):
    fitting_count = 0
    for path in sorted([*corpus.glob("kiss2/*.kiss2"), *corpus.glob("jflap/*"), *corpus.glob("dot/wiki_*")]):
        try:
            fitted = fit(path, SHAPE)
        except SlrnnError as refusal:
            assert isinstance(refusal, DoesNotFit | InputError), path
        else:
            assert_runs_its_source(fitted, random.Random(1))
            fitting_count += 1
    assert fitting_count > 35


def test_narrow_weights_fall_back_on_minskys_network():
    fitted = fit("tomita3", replace(SHAPE, weight_bits=2))
    assert fitted.solution.construction == "minsky"
    assert_runs_its_source(fitted, random.Random(1))


@pytest.mark.parametrize(
    ("machine", "message"),
    [
        (
            random_machine(1, states=70, symbols=4),
            r"random1 does not fit: it needs 1\d\d neurons, .* has 72$",
        ),
        (random_machine(2, states=400), r"needs at least 3\d\d neurons"),
        (random_machine(3, states=2, symbols=300), "9 input bits, and the engine has 8"),
        (patterns_of(*"abcdefghi"), "9 output bits, and the engine has 8"),
        (patterns_of("a{80}"), "needs 81 neurons"),
        (patterns_of("a{5000}"), "needs at least 5,000 neurons"),
    ],
)
def test_a_refusal_says_what_is_needed_and_what_there_is(machine, message):
    with pytest.raises(DoesNotFit, match=message):
        fit(machine, SHAPE)


def test_a_first_order_network_keeps_its_weights():
    saved = solve("tomita3", Options(network="minsky"))
    for spec in saved, saved.network:
        assert fit(spec, SHAPE).solution.network == saved.network


@pytest.mark.parametrize(
    ("options", "reason", "refusal"),
    [
        (Options(network="goudreau"), "its network is of order 2", "of order 2"),
        (Options(network="minsky", epsilon=20), "its own weights do not fit", "needs 7 weight bits"),
    ],
)
def test_any_other_network_needs_a_source_to_solve(options, reason, refusal):
    saved = solve("tomita3", options)
    fitted = fit(saved, SHAPE)
    assert f"solved afresh, since {reason}" in fitted.summary
    assert_runs_its_source(fitted, random.Random(1))
    with pytest.raises(DoesNotFit, match=refusal):
        fit(saved.network, SHAPE)


def test_saved_patterns_are_solved_afresh():
    assert_runs_its_source(fit(solve(patterns_of("a.*b", search=True)), SHAPE), random.Random(1))


def test_a_network_that_differs_from_its_source_is_not_loaded(monkeypatch):
    saved = solve("tomita3", Options(network="first"))
    with pytest.raises(CheckFailed, match="the machine gives"):
        fit(replace(saved, source=solve("tomita4").source), SHAPE)
    other = fitting.of_patterns(patterns_of("ab*"))
    monkeypatch.setattr(fitting, "of_patterns", lambda _: other)
    with pytest.raises(CheckFailed, match='differs from its source on "a"'):
        fit(patterns_of("ab+"), SHAPE)


def test_options_that_do_not_apply_are_refused():
    with pytest.raises(InputError, match="--network does not apply to a load"):
        fit("parity", SHAPE, Options(network="smallest"))
    with pytest.raises(InputError, match="--open does not apply"):
        fit(patterns_of("a"), SHAPE, Options(open="free"))


def test_a_load_imports_nothing_slow():
    code = """if True:
        import sys, slrnn.engine, slrnn.devices.fitting as f
        for machine in "arbiter", f.Patterns(name="p", patterns=(b"a+",)):
            f.fit(machine, f.Shape(neurons=72, weight_bits=5, output_bits=8))
        print(*{"amaranth", "numba", "ortools", "scipy", "flint"}.intersection(sys.modules))"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""
