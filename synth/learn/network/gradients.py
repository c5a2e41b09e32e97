"""The gradient of the cross-entropy on a batch of strings, accumulated forwards or backwards.

Both give the same numbers. RTRL carries each unit's derivative by every weight along the string, so it
costs about `units²` times as much as going back through the stored states.
"""

from typing import NamedTuple

import numpy as np

from synth.learn.network.recurrent import RealNetwork, Reals, slope
from synth.learn.settings import Method
from synth.learn.tree import PrefixTree


class Gradient(NamedTuple):
    """By `RealNetwork.weights` and `.output`. `missed` is the importance of the strings judged wrongly."""

    weights: Reals
    output: Reals
    missed: float


def gradient(
    network: RealNetwork, tree: PrefixTree, importance: Reals, method: Method, noise: Reals | None = None
) -> Gradient:
    """`importance` weighs each string's share of the error."""
    states, sums = network.run(tree, noise)
    beliefs = network.belief(states[tree.ends])
    errors = ((beliefs - tree.labels) * importance).astype(states.dtype)
    by_state = np.zeros_like(states)
    by_state[tree.ends] = errors[:, None] * network.output[:-1]
    inputs = np.hstack([states, np.ones_like(states[:, :1])])
    accumulate = _forwards if method == "rtrl" else _backwards
    by_weight = accumulate(network, tree, inputs, slope(network.activation, sums), by_state)
    missed = float(importance @ ((beliefs > 0.5) != tree.labels))
    return Gradient(by_weight.reshape(network.weights.shape), errors @ inputs[tree.ends], missed)


def _forwards(network: RealNetwork, tree: PrefixTree, inputs: Reals, slopes: Reals, by_state: Reals) -> Reals:
    """Real-time recurrent learning (Williams and Zipser)."""
    units, total = network.units, np.zeros(network.weights.size, dtype=inputs.dtype)
    onward = network.weights[:-1].transpose(1, 2, 0).copy()
    sensitivity = np.zeros((1, units, total.size), dtype=inputs.dtype)
    unit = np.arange(units)
    for above, edges, below in tree.steps():
        parents, symbols = np.divmod(edges, tree.symbols)
        sensitivity = onward[symbols] @ sensitivity[parents]
        direct = sensitivity.reshape(len(edges), units, *network.weights.shape)
        nodes = np.arange(len(edges))[:, None]
        direct[nodes, unit, :, symbols[:, None], unit] += inputs[above][parents, None]
        sensitivity *= slopes[below, :, None]
        total += by_state[below].ravel() @ sensitivity.reshape(-1, total.size)
    return total


def _backwards(
    network: RealNetwork, tree: PrefixTree, inputs: Reals, slopes: Reals, by_state: Reals
) -> Reals:
    """Backpropagation through time; a node gathers the errors of all the strings below it."""
    flat = network.weights.reshape(network.units + 1, -1)
    total, backward = np.zeros_like(flat), flat[:-1].T.copy()
    for above, edges, below in reversed(list(tree.steps())):
        by_sum = np.zeros((above.stop - above.start, flat.shape[1]), dtype=flat.dtype)
        by_sum.reshape(-1, network.units)[edges] = by_state[below] * slopes[below]
        total += inputs[above].T @ by_sum
        by_state[above] += by_sum @ backward
    return total
