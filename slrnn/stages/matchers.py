"""The network for patterns, or for a nondeterministic acceptor."""

import random
import re

from slrnn.options import Options
from synth.model.nfa import Nfa
from synth.model.patterns import Patterns
from synth.model.solution import Solution
from synth.regex.automaton import of_nfa
from synth.regex.checking.network import check
from synth.regex.neurons import network_of
from synth.regex.positions import of_patterns
from synth.regex.reduce import reduced

CONSTRUCTION = "nfa"

# Legal for `re`, but most likely written for another tool.
_PITFALLS = {
    rb"\[\^?\[:[a-z]+:\]": "holds a POSIX class such as [[:digit:]], which `re` reads as plain characters",
    rb"\A/.*/[a-z]*\Z": "lies between slashes, which `re` takes as part of the pattern",
    rb"\A[ \t]|(?<!\\)[ \t]\Z": "begins or ends with a blank, which is part of the pattern",
}


def solve(source: Nfa | Patterns, options: Options) -> Solution:
    """A second-order network with a latch for each state of a small automaton, checked against the source."""
    what = "patterns" if isinstance(source, Patterns) else "a nondeterministic acceptor"
    options.refuse(["network", "codes", "inputs", "open", "effort"], what)
    if isinstance(source, Patterns):
        options.refuse(["keep_states"], what)
        automaton, pitfalls = of_patterns(source), _pitfalls(source)
    else:
        automaton, pitfalls = of_nfa(source), []
    if not options.keep_states:
        automaton = reduced(automaton)
    folded = options.neurons == "folded" or (options.neurons is None and isinstance(source, Patterns))
    epsilon = 0 if folded and options.epsilon is None else options.wanted_epsilon
    network = network_of(automaton, source.inputs, source.outputs, options.keep_states).scaled(epsilon)
    notes = check(network, source, random.Random(options.seed)), *pitfalls
    return Solution(
        name=source.name,
        network=network,
        source=source,
        epsilon=epsilon,
        construction=CONSTRUCTION,
        notes=notes,
    )


def _pitfalls(source: Patterns) -> list[str]:
    notes = []
    for sign, pitfall in _PITFALLS.items():
        if found := [k for k, pattern in enumerate(source.patterns) if re.search(sign, pattern)]:
            others = f" (like {len(found) - 1} more)" * (len(found) > 1)
            notes.append(f"Pattern {found[0]}{others} {pitfall}.")
    return notes
