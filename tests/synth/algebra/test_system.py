import random
from fractions import Fraction

import numpy as np

from synth.algebra.system import LinearSystem


def matrix(rng, rows, columns, values):
    return np.array([rng.choices(values, k=columns) for _ in range(rows)], object)


def test_random_systems_are_solved_or_refuted():
    solved = 0
    for seed in range(200):
        rng = random.Random(seed)
        rows, columns = rng.randint(1, 6), rng.randint(1, 6)
        a = matrix(rng, rows, columns, [0, 0, 0, 1, -2, Fraction(1, 3), Fraction(9, 10)])
        b, chosen = matrix(rng, rows, 2, [0, 1, -3]), matrix(rng, columns, 2, [0, 5, -7])
        system = LinearSystem(a.tolist(), b.tolist())
        assert system.rank == np.linalg.matrix_rank(a.astype(float))
        assert len(system.relations()) == rows - system.rank
        for direction in system.free_directions().values():
            assert not (a @ direction).any()
        if (weights := system.solve(chosen.tolist())) is None:
            times, column = system.conflict()
            assert not sum(n * a[row] for row, n in times.items()).any()
            assert sum(n * b[row, column] for row, n in times.items())
        else:
            assert (a @ weights == b).all() and system.conflict() is None
            assert all(weights[free] == list(chosen[free]) for free in system.free)
            solved += 1
    assert 50 < solved < 150
