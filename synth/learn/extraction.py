"""The machine that a trained network runs.

Every transition and verdict is the network's own. The labels only choose how finely its states are told
apart.
"""

from collections.abc import Callable

import numpy as np

from synth.learn.network.recurrent import RealNetwork, Reals, activate
from synth.learn.network.training import Lessons
from synth.learn.table import Table
from synth.learn.tree import PrefixTree

PROBE_LENGTH = 6


def probe_strings(lessons: Lessons, rng: np.random.Generator) -> PrefixTree:
    """Short continuations by which to compare states: the shortest strings, and the ends of others."""
    examples = lessons.examples
    chosen = [*examples[:24], *(examples[k] for k in rng.permutation(len(examples))[:40])]
    endings = sorted({words[-PROBE_LENGTH:] for words, _ in chosen})
    return PrefixTree([(words, False) for words in endings], lessons.tree.symbols)


def strongest_moves(network: RealNetwork) -> Table:
    """A linear network's units are its states; each move goes where most of its weight does."""
    return Table(network.weights[:-1].argmax(axis=2), (network.output[:-1] > 0).astype(np.intp))


def cluster_states(
    network: RealNetwork, seeds: Reals, probes: PrefixTree, most: int, errors: Callable[[Table], int]
) -> Table:
    """The machine with the fewest `errors` whose states are `seeds`, then other states of the network.

    A move goes to the state that behaves most like the network's own next state. The next state that is
    least like any joins them, until no error is left or there are `most`. Those that prove idle are dropped.
    """
    states = seeds.astype(network.start.dtype)
    behaviours = _behaviours(network, states, probes)
    successors = network.successors(states)
    onward = _behaviours(network, successors, probes)
    distances = _distances(onward, behaviours)

    def machine(kept: list[int]) -> Table:
        nearest = distances.reshape(len(states), probes.symbols, -1)[kept][:, :, kept].argmin(axis=2)
        return Table(nearest, (network.belief(states[kept]) > 0.5).astype(np.intp))

    kept = list(range(len(states)))
    fewest = errors(machine(kept))
    while fewest and len(states) < most:
        farthest = [int(distances.min(axis=1).argmax())]
        states = np.vstack([states, successors[farthest]])
        behaviours = np.vstack([behaviours, onward[farthest]])
        distances = np.hstack([distances, _distances(onward, onward[farthest])])
        fresh = network.successors(states[-1:])
        successors = np.vstack([successors, fresh])
        onward = np.vstack([onward, _behaviours(network, fresh, probes)])
        distances = np.vstack([distances, _distances(onward[-len(fresh) :], behaviours)])
        if (count := errors(machine(everyone := list(range(len(states)))))) < fewest:
            kept, fewest = everyone, count
    for state in reversed(kept[len(seeds) :]):
        others = [other for other in kept if other != state]
        if (count := errors(machine(others))) <= fewest:
            kept, fewest = others, count
    return machine(kept)


def _behaviours(network: RealNetwork, states: Reals, probes: PrefixTree) -> Reals:
    """A row a state: the output after each probe and, faintly, a next state, which breaks ties."""
    level, beliefs = states[None], [network.belief(states)[None]]
    by_symbol = network.weights.swapaxes(0, 1)
    for edges in probes.edges:
        parents, symbols = np.divmod(edges, probes.symbols)
        sums = level[parents]
        for symbol in set(symbols.tolist()):
            chosen = sums[symbols == symbol]
            moved = chosen.reshape(-1, network.units) @ by_symbol[symbol, :-1] + by_symbol[symbol, -1]
            sums[symbols == symbol] = moved.reshape(chosen.shape)
        level = activate(network.activation, sums)
        beliefs.append(network.belief(level))
    following = activate(network.activation, states @ by_symbol[0, :-1] + by_symbol[0, -1])
    return np.hstack([np.vstack(beliefs).T, 0.005 * following])


def _distances(rows: Reals, columns: Reals) -> Reals:
    return np.stack([((rows - column) ** 2).sum(axis=1) for column in columns], axis=1)
