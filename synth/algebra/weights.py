"""Weights for one system: from its equations, or for hard limiters from the weaker inequalities."""

from fractions import Fraction
from typing import NamedTuple

from synth.algebra.activations import Activation, Exact, HardLimiter
from synth.algebra.model import Block
from synth.model.words import Cube

Weights = list[list[Fraction]]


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
    if weights is not None or not isinstance(activation, HardLimiter) or block.terms[0]:
        return Outcome(block, weights is not None, weights)
    # B holds one inverse of each level, but any sum on the right side of 0 would do.
    from synth.search.hyperplanes.separation import Separation

    bits, columns = len(block.terms) - 1, []
    points = [Cube.exact(sum(int(x) << k for k, x in enumerate(row[1:])), bits) for row in block.system.a]
    for unit in range(len(block.units)):
        sides = [[k for k, row in enumerate(block.rows) if row.levels[unit] == level] for level in (1, 0)]
        separation = Separation([points[k] for k in sides[0]], [points[k] for k in sides[1]], bits)
        if not separation.possible:
            farkas = zip(separation.certificate(), sides, strict=True)
            high, low = ({rows[cube]: times for times, cube, _ in side} for side, rows in farkas)
            return Outcome(block, False, None, Inseparable(unit, high, low))
        plane, gain = separation.hyperplane(), 2 * activation.epsilon + 1
        column: list[Exact] = [gain * plane.bias + activation.epsilon, *(gain * w for w in plane.weights)]
        columns.append(column)
    return Outcome(block, False, [list(map(Fraction, row)) for row in zip(*columns, strict=True)])
