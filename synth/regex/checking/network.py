"""Checks a matcher network against the patterns or the acceptor that it should stand for."""

import random
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NoReturn

from synth.errors import CheckFailed
from synth.model.network import Network
from synth.model.nfa import Nfa
from synth.model.patterns import Patterns, shown
from synth.model.words import set_bits
from synth.regex.automaton import Automaton
from synth.regex.checking.equivalence import Acceptor, Budget, OverBudget, difference
from synth.regex.checking.thompson import thompson
from synth.regex.neurons import automaton_of
from synth.regex.reduce import reach
from synth.regex.samples import pattern_string, sample_strings

STRINGS = 400
LEAST_STRINGS_A_PATTERN = 4
OTHER_JUDGES = 7
"""A string is judged by the pattern that it was aimed at, and by this many others."""
MOST_BYTES = 400_000
STEPS_A_VERDICT, STEPS_IN_ALL = 4_000_000, 12_000_000
"""The work allowed for exact checks. What they leave undecided rests on test strings."""


def check(network: Network, source: Nfa | Patterns, rng: random.Random) -> str:
    """Says in a sentence what was checked. Raises CheckFailed with a string that the network gets wrong."""
    automaton = automaton_of(network)
    if isinstance(source, Nfa):
        return _check_acceptor(automaton, source, rng)
    # The exact check begins from the parsed trees, so only the strings hold the parsing against `re`.
    strings, exact = _try_patterns(automaton, source, rng), _prove_patterns(automaton, source)
    if exact == len(source.patterns):
        return "The network matches exactly its patterns' strings."
    return (
        f"The network agrees with its patterns on {strings:,} test strings, and with {exact:,} of the "
        f"{len(source.patterns):,} on every string."
    )


def _verdicts(automaton: Automaton, count: int) -> Iterator[Acceptor]:
    """For each verdict bit, the part of the automaton that leads to it."""
    arrivals, raising = automaton.arrivals(), defaultdict(set)
    for state, verdicts in enumerate(automaton.verdicts):
        for bit in set_bits(verdicts):
            raising[bit].add(state)
    for bit in range(count):
        useful = reach(arrivals, raising[bit])
        arcs: dict[int, list[tuple[int, int]]] = {state: [] for state in useful}
        for target in useful:
            for source, words in arrivals[target].items():
                arcs[source].append((words, target))
        starts = [state for state in useful if automaton.starts[state]]
        yield Acceptor(starts, arcs.__getitem__, raising[bit].__contains__)


def _fail(source: Nfa | Patterns, string: list[int], index: int = 0) -> NoReturn:
    what = (
        "the acceptor" if isinstance(source, Nfa) else f"pattern {index}, `{shown(source.patterns[index])}`,"
    )
    raise CheckFailed(f'the network differs from {what} on "{source.inputs.show_string(string)}"')


def _check_acceptor(automaton: Automaton, nfa: Nfa, rng: random.Random) -> str:
    budget, words_from = Budget(STEPS_IN_ALL), defaultdict(set)
    for source, word, _ in nfa.arcs:
        if word is not None:
            words_from[source].add(word)

    def arcs(state: int) -> list[tuple[int, int]]:
        return [(1 << word, target) for word in words_from[state] for target in nfa.step([state], word)]

    drawn = Acceptor(nfa.closure(nfa.starts), arcs, nfa.accepting.__contains__)
    with suppress(OverBudget):
        if (wrong := difference(next(_verdicts(automaton, 1)), drawn, budget)) is not None:
            _fail(nfa, wrong)
        return "The network accepts exactly the acceptor's strings."
    strings = sample_strings(nfa, STRINGS, rng)
    for string, verdict in zip(strings, automaton.judge(strings), strict=True):
        if verdict != nfa.run(string)[-1].value:
            _fail(nfa, string)
    return f"The network agrees with the acceptor on {len(strings)} test strings."


def _prove_patterns(automaton: Automaton, patterns: Patterns) -> int:
    """The number of patterns whose verdict is shown to be right on every string."""
    proved, left = 0, STEPS_IN_ALL
    for index, ours in enumerate(_verdicts(automaton, len(patterns.trees))):
        budget = Budget(allowed := min(left, STEPS_A_VERDICT))
        with suppress(OverBudget):
            theirs = thompson(patterns.trees[index], patterns.search, budget)
            if (wrong := difference(ours, theirs, budget)) is not None:
                _fail(patterns, wrong, index)
            proved += 1
        if (left := left - allowed + budget.left) <= 0:
            break
    return proved


def _try_patterns(automaton: Automaton, patterns: Patterns, rng: random.Random) -> int:
    """The number of strings that were tried."""
    count, strings, size = len(patterns.trees), list[list[int]](), 0
    while len(strings) < max(STRINGS, LEAST_STRINGS_A_PATTERN * count) and size < MOST_BYTES:
        strings.append(pattern_string(patterns.trees[len(strings) % count], rng))
        size += len(strings[-1])
    strings.append([])
    for k, (string, got) in enumerate(zip(strings, automaton.judge(strings), strict=True)):
        asked = {k % count, *rng.sample(range(count), min(count, OTHER_JUDGES))} if string else range(count)
        if wrong := (got ^ patterns.verdict(bytes(string), asked)) & sum(1 << index for index in asked):
            _fail(patterns, string, wrong.bit_length() - 1)
    return len(strings)
