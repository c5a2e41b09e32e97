import random

import pytest

from synth.search.staircases.cover import Cover


def cells_of(staircase):
    return [
        (row, column)
        for step, (rows, _) in enumerate(staircase)
        for _, columns in staircase[: step + 1]
        for row in rows
        for column in columns
    ]


@pytest.mark.parametrize("size", [3, 8, 70])
def test_staircases_part_the_cells_or_avoid_the_forbidden_ones(size):
    rng = random.Random(size)
    for _ in range(10):
        kinds = {(row, column): rng.randrange(3) for row in range(size) for column in range(size)}
        wanted, forbidden = ([cell for cell, kind in kinds.items() if kind == k] for k in (0, 1))
        parts = Cover(wanted).fewest(3, rng)
        assert sorted(cell for part in parts for cell in cells_of(part)) == wanted
        covered = {cell for part in Cover(wanted, forbidden).fewest(3, rng) for cell in cells_of(part)}
        assert covered >= set(wanted)
        assert covered.isdisjoint(forbidden)


def test_a_triangle_is_one_neuron_where_rectangles_need_one_a_row():
    triangle = [(row, column) for row in range(9) for column in range(row + 1)]
    assert len(Cover(triangle).fewest(1, random.Random(1))) == 1
