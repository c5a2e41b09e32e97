"""An acceptor as two arrays: the form in which rules are inserted and machines are extracted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from synth.learn.tree import Integers, PrefixTree

UNKNOWN = -1


class Table(NamedTuple):
    """`targets[state, symbol]` and `verdicts[state]` (1 accepts) may be UNKNOWN. State 0 is the start."""

    targets: Integers
    verdicts: Integers

    @classmethod
    def blank(cls, states: int, symbols: int) -> Table:
        return cls(np.full((states, symbols), UNKNOWN), np.full(states, UNKNOWN))

    @property
    def states(self) -> int:
        return len(self.targets)

    @property
    def symbols(self) -> int:
        return int(self.targets.shape[1])

    def known(self) -> list[tuple[int, int, int]]:
        """Each known transition as state, symbol and target."""
        pairs = np.argwhere(self.targets != UNKNOWN).tolist()
        return [(state, symbol, int(self.targets[state, symbol])) for state, symbol in pairs]

    def walk(self, tree: PrefixTree) -> Integers:
        """The state at each node of the tree; UNKNOWN once a string has left the table."""
        targets = np.vstack([self.targets, np.full(self.symbols, UNKNOWN)])
        states = np.zeros(tree.size, dtype=np.intp)
        for above, edges, below in tree.steps():
            states[below] = targets[states[above]].ravel()[edges]
        return states

    def contradicted(self, tree: PrefixTree) -> Integers:
        """The indices of the strings that get the opposite of their label."""
        verdicts = np.append(self.verdicts, UNKNOWN)[self.walk(tree)[tree.ends]]
        return np.flatnonzero(verdicts == ~tree.labels)

    def restricted(self, kept: Sequence[int]) -> Table:
        """Only these states, in this order. Transitions to the others become UNKNOWN."""
        number = np.full(self.states + 1, UNKNOWN)
        number[list(kept)] = np.arange(len(kept))
        return Table(number[self.targets[list(kept)]], self.verdicts[list(kept)])

    def routes(self) -> dict[int, tuple[int, ...]]:
        """A shortest string to each reachable state, nearest first."""
        routes: dict[int, tuple[int, ...]] = {0: ()}
        for state in (queue := [0]):
            for symbol, target in enumerate(self.targets[state].tolist()):
                if target != UNKNOWN and target not in routes:
                    routes[target] = (*routes[state], symbol)
                    queue.append(target)
        return routes
