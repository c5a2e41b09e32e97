"""A·W = B (Eq. 9 and 13), solved exactly over the rationals, by FLINT's echelon form."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from typing import NamedTuple

from flint import fmpz_mat

Exact = int | Fraction
Matrix = Sequence[Sequence[Exact]]


def ratio(numerator: int, denominator: int) -> Exact:
    """An integer where it is whole, since fractions are far slower."""
    return Fraction(numerator, denominator) if numerator % denominator else numerator // denominator


def whole(rows: Matrix) -> tuple[list[list[int]], int]:
    """The numerators over the least common denominator, and that denominator."""
    denominator = math.lcm(*{x.denominator for row in rows for x in row})
    return [
        [x.numerator * (denominator // x.denominator) if x else 0 for x in row] for row in rows
    ], denominator


class Conflict(NamedTuple):
    """The rows of A, each taken so many `times`, add up to zero; in `column` of B they do not."""

    times: dict[int, int]
    column: int


class _Echelon(NamedTuple):
    """A reduced echelon form: its rows by their pivot columns, as numerators over `denominator`."""

    rows: dict[int, list[int]]
    denominator: int

    @classmethod
    def of(cls, rows: Iterable[Sequence[Exact]]) -> _Echelon:
        # Scaling a row changes nothing, and its own denominator may be far below the matrix's.
        reduced, denominator, rank = fmpz_mat([whole([row])[0][0] for row in rows]).rref()
        listed = (list(map(int, row)) for row in reduced.tolist()[:rank])
        return cls({next(k for k, x in enumerate(row) if x): row for row in listed}, int(denominator))


@dataclass(frozen=True)
class LinearSystem:
    """`a` has a row for each transition and a column for each neuron input; `b` a column for each unit."""

    a: Matrix
    b: Matrix

    @cached_property
    def _reduced(self) -> _Echelon:
        return _Echelon.of([*a, *b] for a, b in zip(self.a, self.b, strict=True))

    @property
    def rank(self) -> int:
        """Of A."""
        return sum(pivot < len(self.a[0]) for pivot in self._reduced.rows)

    @property
    def solvable(self) -> bool:
        return self.rank == len(self._reduced.rows)

    @property
    def free(self) -> list[int]:
        """The columns of A whose weights the system leaves free."""
        return [column for column in range(len(self.a[0])) if column not in self._reduced.rows]

    def solve(self, free: Sequence[Sequence[int]] | None = None) -> list[list[Exact]] | None:
        """W, or None if there is none. Weights that the system leaves free come from `free`, or are 0."""
        if not self.solvable:
            return None
        inputs, (rows, denominator) = len(self.a[0]), self._reduced
        weights: list[list[Exact]] = [list(free[j]) if free else [0] * len(self.b[0]) for j in range(inputs)]
        chosen = {j: free[j] for j in self.free if free and any(free[j])}
        # Large matrices hold few different values.
        value = cache(lambda numerator: ratio(numerator, denominator))
        for pivot, row in rows.items():
            rest = row[inputs:]
            for j in filter(row.__getitem__, chosen):
                rest = [total - row[j] * weight for total, weight in zip(rest, chosen[j], strict=True)]
            weights[pivot] = list(map(value, rest))
        return weights

    def free_directions(self) -> dict[int, list[Exact]]:
        """For each free weight, how all of a unit's weights change when it grows by 1."""
        inputs, (rows, denominator) = range(len(self.a[0])), self._reduced
        return {
            free: [ratio(-rows[j][free], denominator) if j in rows else int(j == free) for j in inputs]
            for free in self.free
        }

    def relations(self) -> list[dict[int, int]]:
        """For each row of A that earlier rows add up to, the least whole multiples of rows that give zero."""
        (pivots, denominator), relations = _Echelon.of(zip(*self.a, strict=True)), []
        for row in range(len(self.a)):
            if row not in pivots:
                times = {pivot: -shares[row] for pivot, shares in pivots.items() if shares[row]}
                times[row] = denominator
                common = math.gcd(*times.values()) * (1 if denominator > 0 else -1)
                relations.append({k: multiple // common for k, multiple in times.items()})
        return relations

    def conflict(self) -> Conflict | None:
        """The shortest of the relations that B breaks; None exactly if there is a solution."""
        if self.solvable:
            return None
        return next(
            Conflict(times, column)
            for times in sorted(self.relations(), key=len)
            for column in range(len(self.b[0]))
            if sum(multiple * self.b[row][column] for row, multiple in times.items())
        )
