"""A pattern as Thompson's automaton: a second reading of its tree, to hold the position automaton against.

Empty moves are followed only once the next byte is known, so an assertion is simply asked whether it holds.
"""

from collections.abc import Iterator

from synth.regex.checking.equivalence import Acceptor, Budget
from synth.regex.tree import (
    ALL_BYTES,
    BYTES_OF,
    Assertion,
    Byte,
    Choice,
    Kind,
    Repeat,
    Series,
    Tree,
    context,
)

MATCH = 0
"""The node at the end of the pattern."""
ANYTHING = Repeat(Byte(ALL_BYTES), 0, None)


def thompson(tree: Tree, search: bool, budget: Budget) -> Acceptor:
    graph = _Graph(budget)
    entry = graph.entry(Series((ANYTHING, tree, ANYTHING)) if search else tree, MATCH)
    return Acceptor([graph.state(entry, Kind.EDGE)], graph.arcs, graph.accepts)


class _Graph:
    """A node reads a byte, tests an assertion or does neither, and goes on to any of its exits.

    A state is a node, with the kind of byte that was read last.
    """

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._leaves: list[Byte | Assertion | None] = [None]
        self._exits: list[list[int]] = [[]]
        self._asserts = False

    def _node(self, leaf: Byte | Assertion | None, exits: list[int]) -> int:
        self._budget.spend(1)
        self._asserts |= isinstance(leaf, Assertion)
        self._leaves.append(leaf)
        self._exits.append(exits)
        return len(self._exits) - 1

    def entry(self, tree: Tree, onward: int) -> int:
        """The first of new nodes that match the tree and then go to `onward`."""
        match tree:
            case Byte() | Assertion():
                return self._node(tree, [onward])
            case Series(parts):
                for part in reversed(parts):
                    onward = self.entry(part, onward)
                return onward
            case Choice(parts):
                return self._node(None, [self.entry(part, onward) for part in parts])
            case Repeat():
                return self._repeated(tree, onward)

    def _repeated(self, tree: Repeat, onward: int) -> int:
        first, needed = onward, tree.least
        if tree.most is None:
            again = self._node(None, [onward])
            self._exits[again].append(turn := self.entry(tree.part, again))
            first, needed = (turn, needed - 1) if needed else (again, 0)
        else:
            for _ in range(tree.most - needed):
                first = self._node(None, [self.entry(tree.part, first), onward])
        for _ in range(needed):
            first = self.entry(tree.part, first)
        return first

    def state(self, node: int, before: Kind) -> int:
        return node * len(Kind) + before * self._asserts

    def _closure(self, state: int, after: Kind) -> set[int]:
        """The nodes that empty moves reach when a byte of the kind `after` comes next."""
        start, before = divmod(state, len(Kind))
        here, found = context(Kind(before), after), {start}
        for node in (queue := [start]):
            leaf = self._leaves[node]
            if leaf is None or (isinstance(leaf, Assertion) and leaf.contexts & here):
                queue += (fresh := set(self._exits[node]) - found)
                found |= fresh
        self._budget.spend(len(queue))
        return found

    def _reads(self, state: int, after: Kind, words: int) -> Iterator[tuple[int, int]]:
        for node in self._closure(state, after):
            if isinstance(leaf := self._leaves[node], Byte) and leaf.members & words:
                yield leaf.members & words, self._exits[node][0]

    def arcs(self, state: int) -> Iterator[tuple[int, int]]:
        for kind, of_kind in BYTES_OF.items() if self._asserts else [(Kind.OTHER, ALL_BYTES)]:
            yield from ((words, self.state(node, kind)) for words, node in self._reads(state, kind, of_kind))
        if self._asserts:
            # Before a last newline `$` holds too. The guess that it is the last leads to MATCH, a dead end.
            for newline, node in self._reads(state, Kind.LAST_NEWLINE, BYTES_OF[Kind.NEWLINE]):
                if self.accepts(self.state(node, Kind.NEWLINE)):
                    yield newline, self.state(MATCH, Kind.NEWLINE)

    def accepts(self, state: int) -> bool:
        return MATCH in self._closure(state, Kind.EDGE)
