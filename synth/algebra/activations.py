"""Activation functions, each with the values that codes may use and their inverses (c2)."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar

from synth.algebra.system import Exact
from synth.errors import CheckFailed


class Activation(ABC):
    """A code is a vector of levels. Level k is the activation `value(k)`, of the sum `inverse(k)`."""

    title: ClassVar[str]

    @abstractmethod
    def inverse(self, level: int) -> int: ...

    @abstractmethod
    def value(self, level: int) -> Exact: ...

    @property
    def minsky(self) -> tuple[int, int] | None:
        """ω and θ of Theorem 2, if three sums in a row can give 0, 0 and 1."""
        return None


class ExactActivation(Activation):
    """One that reaches its codes' values, so that a network runs in rationals."""

    @abstractmethod
    def __call__(self, total: Exact) -> Exact: ...

    def value(self, level: int) -> Exact:
        return self(self.inverse(level))


@dataclass(frozen=True)
class HardLimiter(ExactActivation):
    """Eq. 5, with sums that stay on their side under an error of `epsilon` (c3b)."""

    epsilon: int = 0
    title = "the hard limiter g_h"

    def __call__(self, total: Exact) -> int:
        return int(total >= 0)

    def inverse(self, level: int) -> int:
        return (2 * level - 1) * (self.epsilon + 1)

    @property
    def minsky(self) -> tuple[int, int]:
        # The least whole ω above 2ε, and the one whole −θ in (ω + ε, 2ω − ε] (Corollary 1).
        return 2 * self.epsilon + 1, -3 * self.epsilon - 2


class Sigmoid(Activation):
    """Eq. 6. It never reaches 0 or 1, so sums are in units of a gain C, which `stability` chooses."""

    title = "the sigmoid g_s"

    def inverse(self, level: int) -> int:
        return 2 * level - 1

    def value(self, level: int) -> int:
        return level

    @property
    def minsky(self) -> tuple[int, int]:
        return 2, -3


class SigmoidBase3(ExactActivation):
    """1 / (1 + 3^−σ), which is rational wherever σ is whole. Levels 0 and 1 are 1/10 and 9/10."""

    title = "g_s3"

    def __call__(self, total: Exact) -> Fraction:
        if total != (whole := int(total)):
            raise CheckFailed(f"g_s3 of the sum {total} is not rational, against condition c2")
        power = 3 ** abs(whole)
        return Fraction(power if whole >= 0 else 1, power + 1)

    def inverse(self, level: int) -> int:
        # Further levels take the sums nearest 0, whose values have the smallest denominators.
        return (-2, 2, 0, -1, 1)[level] if level < 5 else (level + 1) // 2 * (-1 if level % 2 else 1)


@dataclass(frozen=True)
class Stairs(ExactActivation):
    """A discrete sigmoid: the sum rounded to a whole k from 1 to `levels`, over `levels` + 1."""

    levels: int
    title = "a staircase"

    def __call__(self, total: Exact) -> Fraction:
        return Fraction(min(max(math.floor(total + Fraction(1, 2)), 1), self.levels), self.levels + 1)

    def inverse(self, level: int) -> int:
        return level + 1
