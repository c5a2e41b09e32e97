"""A single-layer recurrent network with real weights, one-hot inputs and one output unit (Eqs. 1-4, 11)."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from synth.learn.settings import Activation, Order
from synth.learn.tree import PrefixTree

Reals = NDArray[np.floating[Any]]


def activate(activation: Activation, sums: Reals) -> Reals:
    if activation == "hard":
        return np.copysign(1, sums)
    return np.tanh(sums) if activation == "tanh" else sums


def slope(activation: Activation, sums: Reals) -> Reals:
    """The activation's derivative. A hard limiter has none and borrows tanh's: the pseudo-gradient."""
    return np.ones_like(sums) if activation == "linear" else 1 - np.tanh(sums) ** 2


class RealNetwork(NamedTuple):
    """On symbol a, the state y becomes `g([y, 1] @ weights[:, a])`. It accepts if `[y, 1] @ output > 0`."""

    activation: Activation
    weights: Reals
    output: Reals
    start: Reals

    @property
    def units(self) -> int:
        return len(self.start)

    def sums(self, states: Reals) -> Reals:
        """Row `k * symbols + a` holds the units' sums for `states[k]` and symbol a."""
        flat = self.weights.reshape(self.units + 1, -1)
        sums: Reals = states @ flat[:-1] + flat[-1]
        return sums.reshape(-1, self.units)

    def successors(self, states: Reals) -> Reals:
        return activate(self.activation, self.sums(states))

    def belief(self, states: Reals) -> Reals:
        """The output unit's value: how likely each state is to accept."""
        belief: Reals = 0.5 + 0.5 * np.tanh(0.5 * (states @ self.output[:-1] + self.output[-1]))
        return belief

    def run(self, tree: PrefixTree, noise: Reals | None = None) -> tuple[Reals, Reals]:
        """The state and the sums at each node. `noise` is added to the states."""
        sums = np.zeros((tree.size, self.units), dtype=self.weights.dtype)
        states = np.zeros_like(sums) if noise is None else noise.copy()
        states[0] += self.start
        for above, edges, below in tree.steps():
            sums[below] = self.sums(states[above])[edges]
            states[below] += activate(self.activation, sums[below])
        return states, sums


@dataclass(frozen=True)
class Architecture:
    """The shape of a network, and how its weights fall into blocks that each obey one linear system.

    Second order has a block a symbol, with a row a unit and one for the bias. First order has a single
    block, with a row a unit and a row a symbol. The output unit's block comes last.
    """

    order: Order
    activation: Activation
    units: int
    symbols: int

    @property
    def shapes(self) -> list[tuple[int, int]]:
        if self.order == "first":
            return [(self.units + self.symbols, self.units), (self.units + 1, 1)]
        return [(self.units + 1, self.units)] * self.symbols + [(self.units + 1, 1)]

    def neuron_inputs(self, code: Reals, symbol: int) -> tuple[int, Reals]:
        """The block that a transition uses, and its row of A there."""
        if self.order == "first":
            return 0, np.append(code, np.eye(self.symbols)[symbol])
        return symbol, np.append(code, 1)

    def assemble(self, blocks: list[Reals], start: Reals, dtype: type[np.floating[Any]]) -> RealNetwork:
        weights = np.empty((self.units + 1, self.symbols, self.units), dtype=dtype)
        if self.order == "first":
            weights[:-1], weights[-1] = blocks[0][: self.units, None], blocks[0][self.units :]
        else:
            for symbol in range(self.symbols):
                weights[:, symbol] = blocks[symbol]
        return RealNetwork(self.activation, weights, blocks[-1][:, 0].astype(dtype), start.astype(dtype))

    def by_block(self, weights: Reals, output: Reals) -> list[Reals]:
        """A gradient over an assembled network's arrays as one over the blocks."""
        if self.order == "first":
            return [np.vstack([weights[:-1].sum(axis=1), weights[-1]]), output[:, None]]
        return [*weights.swapaxes(0, 1), output[:, None]]
