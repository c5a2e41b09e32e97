import random
from dataclasses import replace

import pytest

from slrnn.options import Options
from slrnn.stages import matchers
from synth.errors import CheckFailed
from synth.model.alphabet import Alphabet
from synth.model.nfa import Arc, Nfa
from synth.regex.checking.network import check
from tests.regexes import patterns_of, solved


def nth_from_the_end(n):
    chain = [Arc(k, word, k + 1) for k in range(1, n) for word in (0, 1)]
    return Nfa(
        name="nth",
        inputs=Alphabet.named("ab"),
        states=tuple(map(str, range(n + 1))),
        starts=frozenset([0]),
        accepting=frozenset([n]),
        arcs=(Arc(0, 0, 0), Arc(0, 1, 0), Arc(0, 0, 1), *chain),
    )


@pytest.mark.parametrize("other", ["user=[a-z]{3,9};", "user=[a-z]{4,8};", r"\buser=[a-z]{3,8};"])
def test_a_network_for_slightly_different_patterns_fails(other):
    network = solved("x", other, search=True).network
    with pytest.raises(CheckFailed, match=r"differs from pattern 1, .* on .*user="):
        check(network, patterns_of("x", "user=[a-z]{3,8};", search=True), random.Random(1))


@pytest.mark.parametrize(("steps", "how"), [(100_000, "exactly"), (5, "test strings")])
def test_an_acceptor_of_a_billion_subsets_is_checked_exactly_within_the_budget(monkeypatch, steps, how):
    monkeypatch.setattr("synth.regex.checking.network.STEPS_IN_ALL", steps)
    nfa = nth_from_the_end(30)
    network = matchers.solve(nfa, Options()).network
    assert len(network.latches) == 30
    assert how in check(network, nfa, random.Random(1))
    with pytest.raises(CheckFailed, match="differs from the acceptor on"):
        check(network, replace(nfa, accepting=frozenset([29])), random.Random(1))


def test_a_fault_that_no_sample_meets_is_found():
    network = solved("[a-z]{3}[0-8][a-w]|QQQ7x").network
    with pytest.raises(CheckFailed, match='on "QQQ7x"'):
        check(network, patterns_of("[a-z]{3}[0-8][a-w]"), random.Random(1))


def test_patterns_past_the_budget_are_said_to_rest_on_strings(monkeypatch):
    monkeypatch.setattr("synth.regex.checking.network.STEPS_A_VERDICT", 300)
    assert "and with 1 of the 2 on every string" in solved("ab", "[ab]*a[ab]{40}").notes[0]
