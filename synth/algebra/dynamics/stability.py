"""A gain under which a sigmoid network keeps its states apart for strings of any length.

A state's region is the box of activations within a radius of its code. If every sum, over the whole box
of a row's state, is at least L on the right side of 0, and the sigmoid of −L is within the radius, then
each region maps into the next state's; the start code is in its region, and induction does the rest.
All of this is decided in integers.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import count
from typing import NamedTuple

import numpy as np

from synth.algebra.dynamics.layer import Layer
from synth.algebra.model import Block
from synth.algebra.weights import Weights

_BELOW_E = Fraction(2718, 1000)
_ROWS_AT_ONCE = 64


class Stability(NamedTuple):
    """With weights `gain`·W, every sum over the regions is at least `gain`·`margin` ≥ `least_sum` in size."""

    gain: Fraction
    radius: Fraction
    margin: Fraction
    least_sum: int


def stable_gain(solved: Sequence[tuple[Block, Weights]]) -> Stability:
    """The least gain, in tenths, that the argument gives for any whole L."""
    layers = [(block, Layer(block, weights)) for block, weights in solved]
    best: Stability | None = None
    for least_sum in count(1):
        # No margin exceeds 1, so no larger L can do better.
        if best is not None and least_sum >= best.gain:
            break
        scale = 1 + math.floor(_BELOW_E**least_sum)
        margin = min(_margin(block, layer, scale) for block, layer in layers)
        if margin > 0:
            gain = Fraction(math.ceil(10 * least_sum / margin), 10)
            if best is None or gain < best.gain:
                best = Stability(gain, Fraction(1, scale), margin, least_sum)
    assert best is not None
    return best


def _margin(block: Block, layer: Layer, scale: int) -> Fraction:
    """A lower bound on every sum's size when activations may be off by 1/`scale`; not above 0 if none."""
    margins = []
    for first in range(0, len(block.rows), _ROWS_AT_ONCE):
        rows = block.rows[first : first + _ROWS_AT_ONCE]
        least = np.array([(*row.signals, 1) for row in rows], object) * scale
        most, latches = least.copy(), slice(block.inputs, -1)
        least[:, latches] = np.maximum(least[:, latches] - 1, 0)
        most[:, latches] = np.minimum(most[:, latches] + 1, scale)
        floors, ceilings = layer.whole_sums(least, most), layer.whole_sums(most, least)
        margins.append(int(np.where([row.levels for row in rows], floors, -ceilings).min()))
        if margins[-1] <= 0:
            break
    return Fraction(min(margins), layer.denominator(scale))
