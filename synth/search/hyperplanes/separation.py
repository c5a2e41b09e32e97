"""A small integer hyperplane between two sets of 0/1 points, or the proof that there is none.

The sets are given as cubes and never listed: a hyperplane is fitted to some of the points, and then
each cube's worst corner joins them, until none is on the wrong side.
"""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog

from synth.errors import InputError
from synth.model.words import Cube

_BATCH = 200
_WORK = 0.3

Matrix = NDArray[np.int64]


class Hyperplane(NamedTuple):
    """`bias + weights · point ≥ 0` on the high side; weight k is for bit k."""

    bias: int
    weights: tuple[int, ...]


class Witness(NamedTuple):
    """A point of cube number `cube` of its side, counted `times` times."""

    times: int
    cube: int
    point: int


class Farkas(NamedTuple):
    """As many high points as low ones, with the same total.

    Any hyperplane's sums then add up alike on both sides, yet to at least 0 on one and below 0 on the other.
    """

    high: tuple[Witness, ...]
    low: tuple[Witness, ...]

    def holds(self, high: Sequence[Cube], low: Sequence[Cube], bits: int) -> bool:
        """The exact check, in integers."""

        def total(side: tuple[Witness, ...]) -> list[int]:
            return [
                sum(times * ((2 * point + 1) >> k & 1) for times, _, point in side) for k in range(bits + 1)
            ]

        sides = ((self.high, high), (self.low, low))
        inside = all(times > 0 and cubes[k].holds(point) for side, cubes in sides for times, k, point in side)
        return inside and bool(self.high) and total(self.high) == total(self.low)


class Separation:
    """Whether there is a hyperplane is settled on construction, and is `possible`."""

    def __init__(self, high: Sequence[Cube], low: Sequence[Cube], bits: int) -> None:
        self._high, self._low, self._bits = high, low, bits
        cubes = [*high, *low]
        self._sides = np.array([1] * len(high) + [-1] * len(low), np.int64)
        # Column 0 is the bias.
        self._values = _bit_matrix([2 * cube.value + 1 for cube in cubes], bits + 1)
        self._free = 1 - _bit_matrix([2 * cube.care + 1 for cube in cubes], bits + 1)
        self._chosen = np.unique(np.linspace(0, len(cubes) - 1, min(len(cubes), _BATCH)).astype(np.intp))
        self._points = self._values[self._chosen]
        self._real = self._relaxed() if high and low else np.array([-1.0 * bool(low)] + [0.0] * bits)
        self.possible = self._real is not None

    def hyperplane(self, effort: float = 1.0, seed: int = 1) -> Hyperplane:
        """The least sum of sizes, bias included, that the effort finds."""
        assert self._real is not None
        # Scaling about the middle of the gap widens it until rounding does no harm.
        middle = np.eye(1, self._bits + 1)[0] / 2
        rounded = (np.rint(scale * (self._real + middle) - middle) for scale in count(1))
        best = next(weights for weights in rounded if not len(self._wrong(weights)[0])).astype(np.int64)
        if np.abs(best).sum() >= np.abs(self._real).sum() + 1 - 1e-6:
            best = self._least(best, effort, seed)
        return Hyperplane(int(best[0]), tuple(best[1:].tolist()))

    def certificate(self) -> Farkas:
        # Only a refusal needs exact arithmetic, and SymPy is slow to import.
        from sympy import ZZ
        from sympy.polys.matrices import DomainMatrix

        signed, low = self._inequalities()
        equations = np.vstack([signed.T, low])
        # A vertex has a least set of points, and so just one relation among them.
        mix = linprog(np.ones(len(low)), A_eq=equations, b_eq=[0] * (self._bits + 1) + [1], method="highs-ds")
        used = np.flatnonzero(mix.x > 1e-9) if mix.status == 0 else np.arange(len(low))
        for relation in DomainMatrix.from_list(signed[used].T.tolist(), ZZ).nullspace().to_list():
            times = np.abs(np.array(relation, object)) // np.gcd.reduce(np.array(relation, object))
            sides: tuple[list[Witness], list[Witness]] = [], []
            for multiple, row in zip(times, used, strict=True):
                point = sum(1 << int(k) for k in np.flatnonzero(self._points[row, 1:]))
                cube = int(self._chosen[row]) - len(self._high) * int(low[row])
                sides[low[row]].append(Witness(int(multiple), cube, point))
            farkas = Farkas(tuple(sides[0]), tuple(sides[1]))
            if farkas.holds(self._high, self._low, self._bits):
                return farkas
        raise InputError("these codes are too ill-conditioned to decide exactly; try --network layered")

    def _inequalities(self) -> tuple[Matrix, Matrix]:
        """G and h of G·w ≥ h, for the points chosen so far."""
        sides = self._sides[self._chosen]
        return sides[:, None] * self._points, (sides < 0).astype(np.int64)

    def _wrong(self, weights: NDArray[np.float64] | Matrix) -> tuple[NDArray[np.intp], Matrix]:
        """The cubes that are furthest on the wrong side, each with its worst corner."""
        corners = self._values + self._free * (self._sides[:, None] * weights < 0)
        slack = self._sides * (corners @ weights) - (self._sides < 0)
        worst = np.argsort(slack, kind="stable")[: min(_BATCH, np.count_nonzero(slack < -1e-6))]
        return worst, corners[worst]

    def _settled(self, weights: NDArray[np.float64] | Matrix) -> bool:
        cubes, corners = self._wrong(weights)
        self._chosen, self._points = np.concatenate([self._chosen, cubes]), np.vstack([self._points, corners])
        return not len(cubes)

    def _relaxed(self) -> NDArray[np.float64] | None:
        """The real weights with the least sum of sizes."""
        while True:
            signed, least = self._inequalities()
            fit = linprog(
                np.ones(2 * self._bits + 2), np.hstack([-signed, signed]), -least, method="highs-ds"
            )
            if fit.status != 0:
                return None
            weights: NDArray[np.float64] = fit.x[: self._bits + 1] - fit.x[self._bits + 1 :]
            if self._settled(weights):
                return weights

    def _least(self, known: Matrix, effort: float, seed: int) -> Matrix:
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
            weights: Matrix = values[: len(known)] - values[len(known) :]
            if self._settled(weights):
                return weights
            work -= max(answer.solver.deterministic_time, _WORK / 20)
        return known


def _bit_matrix(words: list[int], bits: int) -> Matrix:
    size = bits // 8 + 1
    data = np.frombuffer(b"".join(word.to_bytes(size, "little") for word in words), np.uint8)
    return np.unpackbits(data.reshape(-1, size), axis=1, count=bits, bitorder="little").astype(np.int64)
