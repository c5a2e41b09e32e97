import pytest

from synth.optimize.table import MAX_ROWS, TooLarge, tabulate
from tests.machines import machine_of, random_machine, random_table


@pytest.mark.parametrize("seed", range(6))
def test_each_specified_word_lies_in_one_row_that_says_what_the_machine_does(seed):
    machine = machine_of(random_table(seed, states=12, inputs=7))
    rows = tabulate(machine).rows
    for state in range(len(machine.states)):
        own = [row for row in rows if row.state == state]
        for word in range(1 << 7):
            _, target, output = machine.move(state, word)
            expected = [(target, output)] if target is not None or output.care else []
            assert [(row.target, row.output) for row in own if row.cube.holds(word)] == expected


def test_a_wide_word_is_not_enumerated():
    assert len(tabulate(machine_of(random_table(1, inputs=200))).rows) <= 512


def test_limits_are_named():
    with pytest.raises(TooLarge, match="more than 1,024 states"):
        tabulate(random_machine(1, states=1025))
    pairs = [("--" * k + "11" + "--" * (19 - k), "a", "a", "1") for k in range(20)]
    with pytest.raises(TooLarge, match=f"more than {MAX_ROWS:,} rows"):
        tabulate(machine_of(pairs))
