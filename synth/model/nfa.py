"""A nondeterministic acceptor over named symbols."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

from synth.model.alphabet import VERDICT, Alphabet
from synth.model.words import Cube


class Arc(NamedTuple):
    """`word` is None for an empty move."""

    source: int
    word: int | None
    target: int


@dataclass(frozen=True, kw_only=True)
class Nfa:
    name: str
    inputs: Alphabet
    states: tuple[str, ...]
    starts: frozenset[int]
    accepting: frozenset[int]
    arcs: tuple[Arc, ...]
    outputs: ClassVar[Alphabet] = VERDICT
    moore: ClassVar[bool] = True

    @cached_property
    def _targets(self) -> dict[tuple[int, int | None], list[int]]:
        targets = defaultdict(list)
        for source, word, target in self.arcs:
            targets[source, word].append(target)
        return dict(targets)

    def closure(self, states: Iterable[int]) -> frozenset[int]:
        """The states, and all that empty moves reach from them."""
        found = set(states)
        for state in (queue := list(found)):
            queue += (fresh := set(self._targets.get((state, None), ())) - found)
            found |= fresh
        return frozenset(found)

    def step(self, active: Iterable[int], word: int) -> frozenset[int]:
        return self.closure(target for state in active for target in self._targets.get((state, word), ()))

    def walk(self, words: Iterable[int]) -> list[frozenset[int]]:
        """The active states at the start, then after each word."""
        active = [self.closure(self.starts)]
        for word in words:
            active.append(self.step(active[-1], word))
        return active

    def verdict(self, active: frozenset[int]) -> Cube:
        return Cube(1, int(not active.isdisjoint(self.accepting)))

    def run(self, words: Iterable[int]) -> list[Cube]:
        """The verdict at the start and after each word."""
        return [self.verdict(active) for active in self.walk(words)]
