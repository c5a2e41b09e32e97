"""Strings that exercise a machine, and stay inside what it specifies."""

import random
from collections.abc import Iterator, Mapping

from synth.analysis.complete import uncovered
from synth.model.machine import Machine, Move
from synth.model.wordsets import lowest_word, of_cube, of_guard, random_word, union

TAIL = 6
"""Random symbols after the last new transition of a string, to expose a wrong next state."""
FEW_BITS = 5
"""Up to this many input bits, every word of every guard counts as a transition of its own."""


def route_to[Node, Edge](node: Node, arrival: Mapping[Node, tuple[Node, Edge] | None]) -> list[Edge]:
    """The edges from the start of a search, where `arrival` holds the node and the edge before each node."""
    edges = []
    while (step := arrival[node]) is not None:
        node, edge = step
        edges.append(edge)
    return edges[::-1]


def _word(machine: Machine, move: Move, rng: random.Random) -> int:
    cubes, negated = move.guard
    if negated:
        return random_word(of_guard(move.guard), machine.inputs.bits, rng)
    care, value = rng.choice(cubes)
    return rng.getrandbits(machine.inputs.bits) & ~care | value


def random_string(machine: Machine, length: int, rng: random.Random, state: int | None = None) -> list[int]:
    """A random walk from the start, or from `state`; shorter than `length` only at a dead end.

    It keeps out of the added sink, which would swallow nearly every long string.
    """
    at: int | None = machine.start if state is None else state
    words: list[int] = []
    while len(words) < length and at is not None and machine.moves[at]:
        move = rng.choice(machine.moves[at])
        if move.target in (None, machine.sink):
            onward = [move for move in machine.moves[at] if move.target not in (None, machine.sink)]
            move = rng.choice(onward or [move])
        words.append(_word(machine, move, rng))
        at = move.target
    return words


def _transitions(machine: Machine, state: int, rng: random.Random) -> list[tuple[int, int | None]]:
    """A word and its target for each row of the state; for each word, where there are few."""
    bits, found = machine.inputs.bits, []
    for guard, target, _ in machine.moves[state]:
        if len(guard.cubes) == 1 and not guard.negated and guard.cubes[0].care == (1 << bits) - 1:
            words = [guard.cubes[0].value]
        elif bits <= FEW_BITS:
            words = [word for word in range(1 << bits) if guard.holds(word)]
        else:
            sets = [of_guard(guard)] if guard.negated else list(map(of_cube, guard.cubes))
            words = [random_word(words, bits, rng) for words in sets for _ in range(2)]
        found += [(word, target) for word in words]
    rng.shuffle(found)
    return found


def covering_walks(machine: Machine, rng: random.Random, tail: int = TAIL) -> Iterator[tuple[list[int], int]]:
    """Strings from the start that together take every reachable transition.

    Each goes by a shortest way to a transition not yet taken, and on through others for as long as
    there are any, so that a deep machine does not cost its depth for each transition. It comes with
    the length of that way, which takes no part in the covering.
    """
    routes = machine.routes()
    untaken = {state: _transitions(machine, state, rng) for state in routes}
    for first in routes:
        while untaken[first]:
            words = [_word(machine, move, rng) for move in route_to(first, routes)]
            way = len(words)
            # Near the start a fresh string is cheap, and its tail checks the next state better.
            budget = max(1, 4 * way - tail)
            at: int | None = first
            while at is not None and untaken[at] and budget:
                word, at = untaken[at].pop()
                words.append(word)
                budget -= 1
            yield words if at is None else words + random_string(machine, tail, rng, at), way


def covering_strings(machine: Machine, rng: random.Random, tail: int = TAIL) -> Iterator[list[int]]:
    return (words for words, _ in covering_walks(machine, rng, tail))


def shortest_string_to(machine: Machine, state: int) -> list[int]:
    return [lowest_word(of_guard(move.guard)) for move in route_to(state, machine.routes())]


def string_off_the_table(machine: Machine) -> list[int] | None:
    """A shortest string whose last symbol has no specified next state, if there is one."""
    missing = uncovered(machine)
    for state in machine.routes():
        words = missing[state] | union(of_guard(m.guard) for m in machine.moves[state] if m.target is None)
        if words.satisfiable():
            return [*shortest_string_to(machine, state), lowest_word(words)]
    return None
