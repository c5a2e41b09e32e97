"""Whether two nondeterministic acceptors take the same strings, without listing all their subsets.

Both run side by side, so that a string leads to a pair of sets of states. A pair that is the union of pairs
already explored can show nothing new, and is passed over (bisimulation up to union, after Bonchi and Pous).
That leaves `[ab]*a[ab]{20}` some twenty pairs of its two million.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from itertools import count
from typing import NamedTuple

from synth.analysis.strings import route_to
from synth.model.words import set_bits

STATES_A_STEP = 8
"""An operation on whole sets visits this many states in the time that Python takes for one."""

Pair = frozenset[int]
"""State s of the first acceptor is 2s, and of the second 2s + 1."""


class Acceptor(NamedTuple):
    """`arcs` gives the sets of words that leave a state, each with its target. A set is a mask."""

    starts: Iterable[int]
    arcs: Callable[[int], Iterable[tuple[int, int]]]
    accepts: Callable[[int], bool]


class OverBudget(Exception):
    """The comparison would take too long."""


class Budget:
    """A step is about one visit to a state or an arc."""

    def __init__(self, steps: int) -> None:
        self.left = steps

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise OverBudget


def difference(first: Acceptor, second: Acceptor, budget: Budget) -> list[int] | None:
    """A string that just one of them accepts, or None if there is none. Raises OverBudget."""
    sides = first, second

    @cache
    def arcs(state: int) -> list[tuple[int, int]]:
        return [(words, 2 * target + state % 2) for words, target in sides[state % 2].arcs(state // 2)]

    @cache
    def accepts(state: int) -> bool:
        return sides[state % 2].accepts(state // 2)

    start = frozenset(2 * state + side for side in (0, 1) for state in sides[side].starts)
    arrival: dict[Pair, tuple[Pair, int] | None] = {start: None}
    explored, order = _Unions(budget), count()
    # Small pairs first, so that the large ones are found to be unions of them.
    waiting = [(len(start), next(order), start)]
    while waiting:
        *_, pair = heapq.heappop(waiting)
        if len({state % 2 for state in pair if accepts(state)}) == 1:
            return route_to(pair, arrival)
        if explored.make(pair):
            continue
        explored.add(pair)
        for words, following in _successors([arc for state in pair for arc in arcs(state)], budget):
            if following not in arrival:
                arrival[following] = pair, next(set_bits(words))
                heapq.heappush(waiting, (len(following), next(order), following))
    return None


def _successors(arcs: list[tuple[int, int]], budget: Budget) -> list[tuple[int, Pair]]:
    """The words of the arcs, parted by the states that they lead to."""
    targets = defaultdict(set)
    for words, target in arcs:
        targets[words].add(target)
    parts: list[tuple[int, Pair]] = []
    for cut, entered in targets.items():
        budget.spend(len(parts))
        unseen = cut
        for k in range(len(parts)):
            words, states = parts[k]
            if inside := words & cut:
                unseen ^= inside
                parts[k] = inside, states | entered
                parts += [(words ^ inside, states)] * (words != inside)
        parts += [(unseen, frozenset(entered))] * bool(unseen)
    budget.spend(len(arcs) + sum(len(states) for _, states in parts))
    return parts


class _Unions:
    """Pairs, each filed under the state of its own that the fewest earlier ones hold."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._filed: dict[int, list[Pair]] = defaultdict(list)
        self._uses: Counter[int] = Counter()

    def add(self, pair: Pair) -> None:
        self._filed[min(pair, key=self._uses.__getitem__)].append(pair)
        self._uses.update(pair)

    def make(self, pair: Pair) -> bool:
        """Whether the union of some of them is this pair."""
        if not self._uses.keys() >= pair:
            return False
        candidates = [known for state in pair for known in self._filed.get(state, ())]
        self._budget.spend(len(pair) + sum(map(len, candidates)) // STATES_A_STEP)
        return pair == frozenset().union(*filter(pair.issuperset, candidates))
