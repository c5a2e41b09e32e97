"""A small integer hyperplane between two sets of 0/1 points, or the proof that there is none.

The sets are given as cubes and never listed: a hyperplane is fitted to some of the points, and then
each cube's worst corner joins them, until none is on the wrong side.
"""

from collections.abc import Sequence
from itertools import count
from math import gcd
from typing import NamedTuple

import numpy as np
from flint import fmpz_mat
from numpy.typing import NDArray
from scipy.optimize import linprog

from synth.errors import InputError
from synth.model.network import Unit
from synth.model.words import Cube

_BATCH = 200
"""Points that join the fit at a time."""
_WORK = 0.3

Integers = NDArray[np.int64]
Reals = NDArray[np.float64]


class Hyperplane(NamedTuple):
    """`bias + weights · point ≥ 0` on the high side; weight k is for bit k."""

    bias: int
    weights: tuple[int, ...]

    def unit(self, name: str, signals: Sequence[str]) -> Unit:
        terms = zip(self.weights, signals, strict=True)
        return Unit(name, self.bias, tuple((weight, (signal,)) for weight, signal in terms if weight))


class Points:
    """Cubes of so many `bits`, as matrices that any number of separations share. Column 0 is the bias."""

    def __init__(self, cubes: Sequence[Cube], bits: int) -> None:
        self.cubes, self.bits = cubes, bits
        self.values = _bit_matrix([2 * cube.value + 1 for cube in cubes], bits + 1)
        self.free = 1 - _bit_matrix([2 * cube.care + 1 for cube in cubes], bits + 1)


class Witness(NamedTuple):
    """A point of cube number `cube`, counted `times` times."""

    times: int
    cube: int
    point: int


class Farkas(NamedTuple):
    """As many high points as low ones, with the same total.

    Any hyperplane's sums then add up alike on both sides, yet to at least 0 on one and below 0 on the other.
    """

    high: tuple[Witness, ...]
    low: tuple[Witness, ...]

    def holds(self, points: Points, high: Sequence[int], low: Sequence[int]) -> bool:
        """The exact check, in integers."""

        def inside(side: tuple[Witness, ...], cubes: Sequence[int]) -> bool:
            return all(times > 0 and k in cubes and points.cubes[k].holds(point) for times, k, point in side)

        def total(side: tuple[Witness, ...]) -> list[int]:
            bits = (sum(times * (point >> k & 1) for times, _, point in side) for k in range(points.bits))
            return [sum(witness.times for witness in side), *bits]

        belongs = inside(self.high, high) and inside(self.low, low)
        return belongs and bool(self.high) and total(self.high) == total(self.low)


class Separation:
    """Of the cubes with the numbers `high` from those with the numbers `low`.

    Whether there is a hyperplane is settled on construction, and is `possible`.
    """

    def __init__(self, points: Points, high: Sequence[int], low: Sequence[int]) -> None:
        self._points, self._high, self._low = points, high, low
        self._cubes = np.array([*high, *low], np.intp)
        self._sides = np.repeat([1, -1], [len(high), len(low)])
        # The fit's own points: `_corners[k]` lies in the cube `_cubes[_chosen[k]]`.
        self._chosen = np.linspace(0, len(self._cubes) - 1, min(len(self._cubes), _BATCH)).astype(np.intp)
        self._corners = points.values[self._cubes[self._chosen]]
        self._real = self._relaxed() if high and low else np.array([-1.0 * bool(low)] + [0.0] * points.bits)
        self.possible = self._real is not None

    def hyperplane(self, effort: float = 1.0, seed: int = 1) -> Hyperplane:
        """The least sum of sizes, bias included, that the effort finds."""
        assert self._real is not None
        # Scaling about the middle of the gap widens it until rounding does no harm.
        middle = np.eye(1, len(self._real))[0] / 2
        rounded = (np.rint(scale * (self._real + middle) - middle) for scale in count(1))
        best = next(weights for weights in rounded if not len(self._wrong(weights))).astype(np.int64)
        if np.abs(best).sum() >= np.abs(self._real).sum() + 1 - 1e-6:
            best = self._least(best, effort, seed)
        return Hyperplane(int(best[0]), tuple(best[1:].tolist()))

    def certificate(self) -> Farkas:
        signed, is_low = self._inequalities()
        # A vertex has a least set of points, and so just one relation among them.
        equations, totals = np.vstack([signed.T, is_low]), [0] * signed.shape[1] + [1]
        mix = linprog(np.ones(len(signed)), A_eq=equations, b_eq=totals, method="highs-ds")
        used = np.flatnonzero(mix.x > 1e-9) if mix.status == 0 else np.arange(len(signed))
        relations, nullity = fmpz_mat(signed[used].T.tolist()).nullspace()
        for relation in relations.transpose().tolist()[:nullity]:
            common = gcd(*map(int, relation))
            sides: tuple[list[Witness], list[Witness]] = [], []
            for times, row in zip(relation, used, strict=True):
                point = sum(1 << int(k) for k in np.flatnonzero(self._corners[row, 1:]))
                cube = int(self._cubes[self._chosen[row]])
                sides[is_low[row]].append(Witness(abs(int(times)) // common, cube, point))
            farkas = Farkas(tuple(sides[0]), tuple(sides[1]))
            if farkas.holds(self._points, self._high, self._low):
                return farkas
        raise InputError("these codes are too ill-conditioned to decide exactly; try --network layered")

    def _inequalities(self) -> tuple[Integers, Integers]:
        """G and h of G·w ≥ h, for the points chosen so far."""
        sides = self._sides[self._chosen]
        return sides[:, None] * self._corners.astype(np.int64), (sides < 0).astype(np.int64)

    def _wrong(self, weights: Reals | Integers) -> NDArray[np.intp]:
        """The cubes that reach furthest onto the wrong side."""
        values, free, is_low = self._points.values, self._points.free, self._sides < 0
        falls, rises = ((free @ np.maximum(sign * weights, 0))[self._cubes] for sign in (-1, 1))
        slack = self._sides * (values @ weights)[self._cubes] - np.where(is_low, rises + 1, falls)
        wrong = np.flatnonzero(slack < -1e-6)
        return wrong[np.argsort(slack[wrong], kind="stable")[:_BATCH]]

    def _settled(self, weights: Reals | Integers) -> bool:
        """Whether no cube is wrong. The worst corners of those that are join the fit."""
        wrong = self._wrong(weights)
        cubes, harmful = self._cubes[wrong], self._sides[wrong, None] * weights < 0
        corners = self._points.values[cubes] + self._points.free[cubes] * harmful
        self._chosen, self._corners = np.append(self._chosen, wrong), np.vstack([self._corners, corners])
        return not len(wrong)

    def _relaxed(self) -> Reals | None:
        """The real weights with the least sum of sizes: each is a positive part less a negative one."""
        while True:
            signed, least = self._inequalities()
            size = signed.shape[1]
            fit = linprog(np.ones(2 * size), np.hstack([-signed, signed]), -least, method="highs-ds")
            if fit.status != 0:
                return None
            weights: Reals = fit.x[:size] - fit.x[size:]
            if self._settled(weights):
                return weights

    def _least(self, known: Integers, effort: float, seed: int) -> Integers:
        # Most real solutions are whole already, and OR-Tools is slow to import.
        from ortools.sat.python.cp_model import CpModel, LinearExpr

        from synth.search.cpsat.solver import solve

        bound, work = int(np.abs(known).sum()), _WORK * effort
        while work > 0:
            model = CpModel()
            parts = [model.new_int_var(0, bound, "") for _ in range(2 * len(known))]
            for row, least in zip(*self._inequalities(), strict=True):
                model.add(LinearExpr.weighted_sum(parts, [*row.tolist(), *(-row).tolist()]) >= int(least))
            model.add(sum(parts) < bound)
            model.minimize(sum(parts))
            answer = solve(model, work, seed, relax=True)
            if not answer.found:
                break
            values = np.array([answer.solver.value(part) for part in parts], np.int64)
            weights: Integers = values[: len(known)] - values[len(known) :]
            if self._settled(weights):
                return weights
            work -= max(answer.solver.deterministic_time, _WORK / 20)
        return known


def _bit_matrix(words: list[int], bits: int) -> Reals:
    size = bits // 8 + 1
    data = np.frombuffer(b"".join(word.to_bytes(size, "little") for word in words), np.uint8)
    return np.unpackbits(data.reshape(-1, size), axis=1, count=bits, bitorder="little").astype(np.float64)
