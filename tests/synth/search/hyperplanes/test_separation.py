import random
from itertools import product

import pytest

from synth.model.words import Cube
from synth.search.hyperplanes.separation import Farkas, Points, Separation, Witness


def between(high, low, bits):
    numbers = range(len(high) + len(low))
    return Separation(Points([*high, *low], bits), numbers[: len(high)], numbers[len(high) :])


def fires(plane, word):
    return plane.bias + sum(weight for k, weight in enumerate(plane.weights) if word >> k & 1) >= 0


def test_104_of_the_256_functions_of_three_bits_are_separable_and_the_rest_are_refuted():
    separable = 0
    for table in product((0, 1), repeat=8):
        high, low = ([Cube(7, word) for word in range(8) if table[word] == level] for level in (1, 0))
        separation = between(high, low, 3)
        if separation.possible:
            plane = separation.hyperplane()
            assert tuple(fires(plane, word) for word in range(8)) == table
            assert max(map(abs, plane.weights)) <= 2
            separable += 1
        else:
            above, below = (
                [p for times, _, p in side for _ in range(times)] for side in separation.certificate()
            )
            assert {table[word] for word in above} == {1} and {table[word] for word in below} == {0}
            assert len(above) == len(below)
            assert all(sum(p >> k & 1 for p in above) == sum(p >> k & 1 for p in below) for k in range(3))
    assert separable == 104


@pytest.mark.parametrize("seed", range(4))
def test_planted_hyperplanes_are_matched_or_bettered(seed):
    rng = random.Random(seed)
    weights = [rng.randint(-20, 20) for _ in range(10)]
    sums = {
        word: sum(w for k, w in enumerate(weights) if word >> k & 1) for word in rng.sample(range(1024), 400)
    }
    high, low = ([Cube(1023, word) for word in sums if (sums[word] >= 0) == side] for side in (True, False))
    plane = between(high, low, 10).hyperplane()
    assert all(fires(plane, word) == (total >= 0) for word, total in sums.items())
    assert abs(plane.bias) + sum(map(abs, plane.weights)) <= sum(map(abs, weights))


def test_wide_cubes_are_not_enumerated():
    high, low = [Cube(1 << k, 1 << k) for k in range(60)], [Cube((1 << 60) - 1, 0)]
    assert between(high, low, 90).hyperplane() == (-1, (1,) * 60 + (0,) * 30)
    pairs, rest = [Cube(0b0011, 0b0011), Cube(0b1100, 0b1100)], [Cube(c, 0) for c in (5, 6, 9, 10)]
    assert between(pairs, rest, 90).certificate().holds(Points(pairs + rest, 90), range(2), range(2, 6))


def test_a_false_certificate_is_refused():
    problem = Points([Cube(3, word) for word in range(4)], 2), [1, 2], [0, 3]
    above, below = (Witness(1, 1, 1), Witness(1, 2, 2)), (Witness(1, 0, 0), Witness(1, 3, 3))
    assert Farkas(above, below).holds(*problem)
    assert not Farkas(above, below[1:]).holds(*problem)
    assert not Farkas(above, above).holds(*problem)
    assert not Farkas((), ()).holds(*problem)
