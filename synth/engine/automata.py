"""A nondeterministic automaton as a first-order, single-layer network.

A neuron stands for some arcs into one state: it fires when one of their sources is active and the word is
one of theirs. Each source weighs 1, and any other word weighs enough less to outvote them all. A state is
active while one of its neurons' latches is high.
"""

from collections import defaultdict
from typing import NamedTuple

from synth.model.alphabet import Alphabet
from synth.model.network import Latch, Network, Term, any_of
from synth.regex.automaton import Automaton
from synth.regex.neurons import decoder_unit

MAX_ROUNDS = 8
"""Splitting a neuron gives its successors more sources, so in a loop the splitting may never end."""


class _Bundle(NamedTuple):
    """The arcs from each of `sources` to `target` on each of `words`."""

    target: int
    words: int
    sources: tuple[int, ...]


def first_order(automaton: Automaton, inputs: Alphabet, outputs: Alphabet, most_votes: int) -> Network:
    """Neurons are split, if that can help, until none has more than `most_votes` sources high at once."""
    always = {state for state in range(len(automaton.arcs)) if automaton.always_active(state)}
    bundles = whole = _bundles(automaton, always)
    for _ in range(MAX_ROUNDS):
        votes = _Votes(bundles, automaton.starts, always)
        parts = [part for bundle in whole for part in votes.split(bundle, most_votes)]
        if parts == bundles:
            break
        bundles = parts
    else:
        bundles = whole

    votes = _Votes(bundles, automaton.starts, always)
    decoded = {words: f"c{k}" for k, words in enumerate(dict.fromkeys(bundle.words for bundle in bundles))}

    def latches(states: tuple[int, ...]) -> list[tuple[str, ...]]:
        if always.intersection(states):
            return [()]
        return [(f"s{k}",) for state in states for k in votes.neurons_of[state]]

    units = [decoder_unit(name, words, inputs.bits) for words, name in decoded.items()]
    for k, (_, words, sources) in enumerate(bundles):
        either = any_of(f"y{k}", latches(sources))
        veto: Term = -max(1, votes.most(sources)), (f"!{decoded[words]}",)
        vetoes = () if words == automaton.all_words else (veto,)
        units.append(either._replace(terms=either.terms + vetoes))
    for bit in range(outputs.bits):
        raising = tuple(state for state, verdicts in enumerate(automaton.verdicts) if verdicts >> bit & 1)
        units.append(any_of(f"match{bit}", latches(raising)))
    return Network(
        inputs=inputs,
        outputs=outputs,
        moore=True,
        latches=tuple(Latch(f"s{k}", int(k in votes.starts), f"y{k}") for k in range(len(bundles))),
        units=tuple(units),
        output_units=tuple(f"match{bit}" for bit in range(outputs.bits)),
    ).pruned()


def _bundles(automaton: Automaton, always: set[int]) -> list[_Bundle]:
    """Each state's arcs, bundled by their words or by their sources: whichever makes fewer."""
    bundles = []
    for target, arrivals in enumerate(automaton.arrivals()):
        if target in always:
            continue
        by_words: dict[int, tuple[int, ...]] = defaultdict(tuple)
        for source, words in sorted(arrivals.items()):
            by_words[words] += (source,)
        by_sources: dict[int, tuple[int, ...]] = {automaton.all_words: ()}
        for cut, more in by_words.items():
            pieces = (((w & cut, s + more), (w & ~cut, s)) for w, s in by_sources.items())
            by_sources = {words: sources for pair in pieces for words, sources in pair if words}
        chosen = min(by_words, {words: s for words, s in by_sources.items() if s}, key=len)
        # A start state that nothing enters needs a latch too, under a neuron that never fires.
        chosen = chosen or ({automaton.all_words: ()} if automaton.starts[target] else {})
        bundles += [_Bundle(target, words, sources) for words, sources in chosen.items()]
    return bundles


class _Votes:
    """How many latches can be high together: those whose neurons all took the last word, or the first."""

    def __init__(self, bundles: list[_Bundle], starts: list[bool], always: set[int]) -> None:
        self._bundles, self._always = bundles, always
        self.neurons_of: dict[int, list[int]] = defaultdict(list)
        for k, bundle in enumerate(bundles):
            self.neurons_of[bundle.target].append(k)
        self.starts = {neurons[0] for state, neurons in self.neurons_of.items() if starts[state]}

    def most(self, states: tuple[int, ...]) -> int:
        if self._always.intersection(states):
            return 1
        neurons = [k for state in states for k in self.neurons_of[state]]
        # Entry n holds the words that more than n of the neurons take.
        taken: list[int] = []
        for k in neurons:
            words = self._bundles[k].words
            taken = [own | fewer & words for own, fewer in zip([*taken, 0], [words, *taken], strict=True)]
        return max(sum(map(bool, taken)), len(self.starts.intersection(neurons)))

    def split(self, bundle: _Bundle, most_votes: int) -> list[_Bundle]:
        if self.most(bundle.sources) <= most_votes:
            return [bundle]
        parts: list[tuple[int, ...]] = [bundle.sources[:1]]
        for source in bundle.sources[1:]:
            if self.most((*parts[-1], source)) > most_votes:
                parts.append(())
            parts[-1] += (source,)
        return [bundle._replace(sources=sources) for sources in parts]
