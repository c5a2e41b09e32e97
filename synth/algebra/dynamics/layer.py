"""A block's neurons with their weights, as arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from synth.algebra.model import Block
from synth.algebra.system import whole
from synth.algebra.weights import Weights

Array = NDArray[Any]

_EXACT_IN_FLOATS = 1 << 53


class Layer:
    """Its signals are the last axis of an array: the block's own, then a constant that stands for 1."""

    def __init__(self, block: Block, weights: Weights) -> None:
        used = [k for k, row in enumerate(weights) if any(row)]
        numerators, self._denominator = whole(weights)
        self._numerators = np.array(numerators, object)[used]
        self._degree = max(map(len, block.terms))
        # The constant fills every product up to one length.
        padded = [term + (-1,) * (self._degree - len(term)) for term in block.terms]
        self._factors = np.array(padded, np.intp)[used].T
        self._reach = max(1, np.abs(self._numerators).sum(axis=0).max())
        self._by_sign: dict[type, tuple[Array, Array]] = {}

    def real_weights(self) -> Array:
        """A row for each of `products`."""
        reals: Array = (self._numerators / self._denominator).astype(float)
        return reals

    def products(self, signals: Array) -> Array:
        products: Array = signals.take(self._factors[0], axis=-1)
        for factors in self._factors[1:]:
            products *= signals.take(factors, axis=-1)
        return products

    def whole_sums(self, under_positive: Array, under_negative: Array) -> Array:
        """Exact sums, where positive and negative weights may each see signals of their own.

        The signals are numerators over their constant; the sums are numerators over `denominator(constant)`.
        """
        largest = int(max(under_positive.max(), under_negative.max()))
        # Floats multiply matrices a hundred times faster, and hold small integers exactly.
        kind = float if self._reach * largest**self._degree < _EXACT_IN_FLOATS else object
        if kind not in self._by_sign:
            numerators = self._numerators.astype(kind)
            self._by_sign[kind] = np.maximum(numerators, 0), np.minimum(numerators, 0)
        positive, negative = self._by_sign[kind]
        sums: Array = self.products(under_positive.astype(kind)) @ positive
        sums += self.products(under_negative.astype(kind)) @ negative
        return sums.astype(np.int64) if kind is float else sums

    def denominator(self, constant: int) -> int:
        return int(self._denominator * constant**self._degree)
