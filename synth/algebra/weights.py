"""Weights for one system: from its equations, or for hard limiters from the weaker inequalities."""

from typing import NamedTuple

from synth.algebra.activations import Activation, HardLimiter
from synth.algebra.model import Block
from synth.algebra.system import Exact
from synth.model.words import Cube

Weights = list[list[Exact]]


class Inseparable(NamedTuple):
    """Farkas's certificate for a unit: how often to count each row where it fires, and each where not."""

    unit: int
    high: dict[int, int]
    low: dict[int, int]


class Outcome(NamedTuple):
    """`weights` satisfy the equations if `solved`; otherwise, if there are any, the inequalities."""

    block: Block
    solved: bool
    weights: Weights | None
    inseparable: Inseparable | None = None


def outcome_of(block: Block, activation: Activation) -> Outcome:
    weights = block.system.solve(block.proposal)
    has_bias = not block.terms[0]
    if weights is None and isinstance(activation, HardLimiter) and has_bias:
        return _by_signs(block, activation.epsilon)
    return Outcome(block, weights is not None, weights)


def _by_signs(block: Block, epsilon: int) -> Outcome:
    """B holds one inverse of each level, but any sum on the right side of 0 would do."""
    from synth.search.hyperplanes.separation import Points, Separation  # Loads SciPy.

    bits, columns = len(block.terms) - 1, []
    words = (sum(1 << k for k, x in enumerate(row[1:]) if x) for row in block.system.a)
    points = Points([Cube.exact(word, bits) for word in words], bits)
    for unit in range(len(block.units)):
        high, low = ([k for k, row in enumerate(block.rows) if row.levels[unit] == level] for level in (1, 0))
        separation = Separation(points, high, low)
        if not separation.possible:
            above, below = ({w.cube: w.times for w in side} for side in separation.certificate())
            return Outcome(block, False, None, Inseparable(unit, above, below))
        plane, gain = separation.hyperplane(), 2 * epsilon + 1
        columns.append([gain * plane.bias + epsilon, *(gain * weight for weight in plane.weights)])
    return Outcome(block, False, [list(row) for row in zip(*columns, strict=True)])
