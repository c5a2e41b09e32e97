import itertools
import random
from dataclasses import replace

import pytest

from slrnn.options import Options
from slrnn.stages import cores, matchers
from synth.errors import InputError
from synth.model.alphabet import Alphabet
from synth.model.nfa import Arc, Nfa
from synth.storage import dumps, load
from tests.regexes import patterns_of, solved


def random_nfa(rng, size):
    def state():
        return rng.randrange(size)

    return Nfa(
        name="drawn",
        inputs=Alphabet.named("abc"),
        states=tuple(map(str, range(size))),
        starts=frozenset([state(), state()]),
        accepting=frozenset([state(), state()]),
        arcs=tuple(Arc(state(), rng.choice([0, 0, 1, 1, 2, None]), state()) for _ in range(2 * size)),
    )


@pytest.mark.parametrize("seed", range(25))
def test_networks_of_random_acceptors_run_as_they_do(seed):
    nfa = random_nfa(random.Random(seed), 2 + seed % 7)
    small, whole = (matchers.solve(nfa, Options(keep_states=keep)).network for keep in (False, True))
    assert len(small.latches) <= len(whole.latches) == len(nfa.states)
    for string in itertools.product(range(4), repeat=4):  # the word 3 names no symbol
        assert small.run(string) == nfa.run(string)
    contents = whole.start
    for word, active in zip([0, 1, 0, 2], nfa.walk([0, 1, 0, 2]), strict=False):
        assert contents == active
        contents = whole.step(contents, word).contents


def test_a_saved_network_gives_the_same_core(tmp_path):
    solution, options = solved(r"(?i)^héllo\b", "a.{3,9}b", search=True), Options(stride=4)
    (path := tmp_path / "network.json").write_text(dumps(solution))
    assert cores.generate(load(path), options) == cores.generate(solution, options)


def test_a_network_with_no_source_is_simulated_against_itself(tmp_path):
    solution = replace(solved("ab+c", "b"), source=None)
    core = cores.generate(solution, Options(stride=2))
    report, _ = cores.simulate(solution, core, Options(), tmp_path, "icarus", waves=False)
    assert "agree with the network" in report["summary"]
    assert 0 < report["matches"] < report["strings"]


def test_epsilon_is_a_margin_on_every_sum():
    network = matchers.solve(patterns_of("a[b-d]"), Options(epsilon=3)).network
    sums = [total for word in range(256) for total in network.step(network.start, word).sums]
    assert min(max(total, ~total) for total in sums) == 3


@pytest.mark.parametrize("option", [{"network": "minsky"}, {"keep_states": True}, {"open": "free"}])
def test_options_that_do_not_apply_are_refused(option):
    with pytest.raises(InputError, match="does not apply to patterns"):
        matchers.solve(patterns_of("a"), Options(**option))


@pytest.mark.parametrize(
    ("pattern", "note"), [("[[:digit:]]", "POSIX"), ("/ab/i", "slashes"), ("a ", "blank")]
)
def test_patterns_written_for_other_tools_get_a_note(pattern, note):
    assert note in solved(pattern).notes[-1]
