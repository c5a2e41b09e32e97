"""A network's step for one latch content and all input words at once.

Only the terms that the content switches on are visited, so a step of a large one-hot network costs
as much as that state's moves, not as much as the network.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from synth.errors import InputError
from synth.model.network import Contents, Network, split_factor
from synth.model.wordsets import EVERYTHING, NOTHING, WordSet, bit_high, lowest_word, union

MAX_SUCCESSORS = 1 << 16

Literals = tuple[tuple[int, bool], ...]


class TooManyContents(InputError):
    """The network reaches more latch contents than can be listed."""


class Product(NamedTuple):
    """A product's factors by kind: the words that its input bits and decoder units allow, then the
    latches and the other units that it reads, by index."""

    words: WordSet
    latches: Literals
    units: Literals


@dataclass(eq=False)
class Sums:
    """The input words on which a unit's sum takes each value."""

    parts: dict[int, WordSet]

    def __post_init__(self) -> None:
        self.fires = union([words for total, words in self.parts.items() if total >= 0])
        self.margin = min(map(margin_of, self.parts))
        self._plus: dict[tuple[int, WordSet], Sums] = {}

    def plus(self, weight: int, where: WordSet) -> Sums:
        # Most units of a large network add up alike, so each result is kept.
        known = self._plus.get((weight, where))
        if known is None:
            parts: dict[int, WordSet] = {}
            for total, words in self.parts.items():
                for value, piece in ((total + weight, words & where), (total, words & ~where)):
                    if piece.satisfiable():
                        parts[value] = parts.get(value, NOTHING) | piece
            known = self._plus[weight, where] = Sums(parts)
        return known


def margin_of(total: int) -> int:
    """The largest error that leaves the hard limiter's answer to this sum alone."""
    return total if total >= 0 else -total - 1


class _Term(NamedTuple):
    unit: int
    weight: int
    words: WordSet
    units: Literals


@dataclass(slots=True)
class _Trie:
    """Terms by their latch factors."""

    high: dict[int, _Trie] = field(default_factory=dict)
    low: dict[int, _Trie] = field(default_factory=dict)
    terms: list[_Term] = field(default_factory=list)
    identity: int = -1


@dataclass(eq=False)
class Response:
    """`sums` holds the units that the content touches; the others keep their resting sums."""

    sums: dict[int, Sums]
    outputs: tuple[WordSet, ...]
    raised: dict[WordSet, list[int]]
    """The latches that go high, by the words that raise them."""


class Evaluator:
    def __init__(self, network: Network) -> None:
        self._unit_index = {unit.name: k for k, unit in enumerate(network.units)}
        self._latch_index = {latch.name: k for k, latch in enumerate(network.latches)}
        self._static = {name: bit_high(bit) for bit, name in enumerate(network.input_names)}
        self._products: dict[tuple[str, ...], Product] = {}
        self._root = _Trie()
        self._readers: dict[int, list[_Term]] = defaultdict(list)
        self._responses: dict[tuple[int, ...], Response] = {}
        self._partitions: dict[tuple[WordSet, frozenset[WordSet]], list[tuple[WordSet, list[WordSet]]]] = {}
        self._outputs = [self._unit_index[name] for name in network.output_units]
        self.latches_of: dict[int, list[int]] = {}
        """For each recurrent unit, the latches that it feeds."""
        for k, latch in enumerate(network.latches):
            self.latches_of.setdefault(self._unit_index[latch.next], []).append(k)
        self.resting = self._index_terms(network)
        """Each unit's sums from its bias, the input bits and the decoder alone."""
        self._restless = [
            k
            for k, unit in enumerate(network.units)
            if self.resting[k].fires.satisfiable() and (k in self.latches_of or unit.name not in self._static)
        ]
        self._tightest = sorted(range(len(self.resting)), key=lambda unit: self.resting[unit].margin)

    def product(self, factors: tuple[str, ...]) -> Product:
        known = self._products.get(factors)
        if known is None:
            words, latches, units = EVERYTHING, [], []
            for name, level in map(split_factor, factors):
                if name in self._latch_index:
                    latches.append((self._latch_index[name], level))
                elif name in self._static:
                    words &= self._static[name] if level else ~self._static[name]
                else:
                    units.append((self._unit_index[name], level))
            known = self._products[factors] = Product(words, tuple(latches), tuple(units))
        return known

    def _index_terms(self, network: Network) -> list[Sums]:
        biases: dict[int, Sums] = {}
        nodes: dict[Literals, _Trie] = {(): self._root}
        resting = []
        for k, (name, bias, terms) in enumerate(network.units):
            sums = biases.get(bias) or biases.setdefault(bias, Sums({bias: EVERYTHING}))
            static = True
            for weight, factors in terms:
                words, latches, units = self.product(factors)
                if not latches and not units:
                    sums = sums.plus(weight, words)
                    continue
                static = False
                term = _Term(k, weight, words, units)
                anchor = None if latches else max((unit for unit, level in units if level), default=None)
                if anchor is None:
                    self._node(latches, nodes).terms.append(term)
                else:
                    self._readers[anchor].append(term)
            resting.append(sums)
            if static:
                self._static[name] = sums.fires
        # Latches with the same outgoing weights, as a split state's are, share one response.
        identities: dict[tuple[_Term, ...], int] = {}
        for node in nodes.values():
            node.identity = identities.setdefault(tuple(node.terms), len(identities))
        return resting

    def _node(self, latches: Literals, nodes: dict[Literals, _Trie]) -> _Trie:
        if latches not in nodes:
            node = self._root
            for latch, level in sorted(latches, key=lambda literal: (not literal[1], literal[0])):
                children = node.high if level else node.low
                node = children.get(latch) or children.setdefault(latch, _Trie())
            nodes[latches] = node
        return nodes[latches]

    def respond(self, contents: Contents) -> Response:
        reached = [self._root]
        for node in reached:
            if node.high:
                few = contents if len(contents) < len(node.high) else node.high
                reached += [node.high[latch] for latch in few if latch in node.high and latch in contents]
            reached += [child for latch, child in node.low.items() if latch not in contents]
        key = tuple(sorted(node.identity for node in reached if node.terms))
        if key not in self._responses:
            self._responses[key] = self._propagate(term for node in reached for term in node.terms)
        return self._responses[key]

    def _propagate(self, terms: Iterable[_Term]) -> Response:
        inbox: dict[int, list[_Term]] = {unit: [] for unit in self._restless}
        for term in terms:
            inbox.setdefault(term.unit, []).append(term)
        order = sorted(inbox)
        sums: dict[int, Sums] = {}
        raised: dict[WordSet, list[int]] = {}
        while order:
            unit = heapq.heappop(order)
            total = self.resting[unit]
            for _, weight, words, units in inbox[unit]:
                for other, level in units:
                    fires = sums[other].fires if other in sums else NOTHING
                    words &= fires if level else ~fires
                total = total.plus(weight, words)
            sums[unit] = total
            if total.fires.satisfiable():
                if unit in self.latches_of:
                    raised.setdefault(total.fires, []).extend(self.latches_of[unit])
                for term in self._readers.get(unit, ()):
                    if term.unit not in inbox:
                        heapq.heappush(order, term.unit)
                    inbox.setdefault(term.unit, []).append(term)
        return Response(
            sums, tuple(sums.get(unit, self.resting[unit]).fires for unit in self._outputs), raised
        )

    def successors(self, response: Response, within: WordSet) -> dict[WordSet, Contents]:
        """The words of `within`, parted by the latch contents that they lead to."""
        key = within, frozenset(response.raised)
        if key not in self._partitions:
            self._partitions[key] = partition(within, response.raised)
        raised = response.raised
        return {
            words: frozenset([latch for member in members for latch in raised[member]])
            for words, members in self._partitions[key]
        }

    def step(self, contents: Contents, word: WordSet) -> tuple[Contents, int]:
        """The next contents and the output, for a set of just one word."""
        response = self.respond(contents)
        raised = (latches for words, latches in response.raised.items() if (words & word).satisfiable())
        output = sum((fires & word).satisfiable() << bit for bit, fires in enumerate(response.outputs))
        return frozenset().union(*raised), output

    def margin(self, response: Response, within: WordSet, at_most: int) -> int:
        """The least margin of any unit's sum on the words of `within`, if below `at_most`."""
        close = [sums for sums in response.sums.values() if sums.margin < at_most]
        for unit in self._tightest:
            if self.resting[unit].margin >= at_most:
                break
            if unit not in response.sums:
                close.append(self.resting[unit])
        parts = (part for sums in set(close) for part in sums.parts.items())
        return min([at_most, *(margin_of(total) for total, words in parts if (words & within).satisfiable())])


def partition(
    within: WordSet, sets: Iterable[WordSet], limit: int = MAX_SUCCESSORS
) -> list[tuple[WordSet, list[WordSet]]]:
    """The pieces that the sets cut `within` into, lowest word first, each with the sets that hold it."""
    parts: list[tuple[WordSet, list[WordSet]]] = [(within, [])] if within.satisfiable() else []
    for cut in sets:
        for k in range(len(parts)):
            words, members = parts[k]
            inside = words & cut
            if inside == words:
                members.append(cut)
            elif inside.satisfiable():
                parts[k] = words ^ inside, members
                parts.append((inside, [*members, cut]))
        if len(parts) > limit:
            raise TooManyContents(f"one step of the network has more than {limit:,} outcomes")
    return sorted(parts, key=lambda part: lowest_word(part[0]))
