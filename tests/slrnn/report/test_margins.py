from dataclasses import replace

import pytest

from slrnn.options import Options
from slrnn.report.margins import NEAREST, margins
from slrnn.stages.solving import solve
from synth.analysis.symbolic import margin_of
from tests.machines import kiss2_text, random_machine, random_table


def enumerated_sums(solution):
    network, machine = solution.network, solution.source
    steps = [
        network.step(contents, word).sums
        for moves, codes in zip(machine.moves, solution.codes, strict=True)
        for contents in codes
        for word in range(1 << network.inputs.bits)
        if any(move.guard.holds(word) for move in moves)
    ]
    return [sorted(set(sums)) for sums in zip(*steps, strict=True)]


@pytest.mark.parametrize("network", ["minsky", "goudreau", "higher"])
@pytest.mark.parametrize("seed", range(4))
def test_sums_are_those_of_the_specified_transitions(tmp_path, network, seed):
    path = tmp_path / "table.kiss2"
    path.write_text(kiss2_text(random_table(seed, missing=0.3)))
    solution = solve(path, Options(network=network, open="free", epsilon=seed))
    expected = enumerated_sums(solution)
    assert all(len(sums) <= NEAREST for sums in expected)
    assert margins(solution) == (True, expected)
    assert min(margin_of(total) for sums in expected for total in sums) == solution.epsilon


def test_with_no_machine_a_margin_is_never_overstated():
    solution = solve(random_machine(3), Options(epsilon=2))
    exact, bounds = margins(replace(solution, source=None, codes=()))
    assert not exact
    for bound, sums in zip(bounds, enumerated_sums(solution), strict=True):
        assert 2 <= min(map(margin_of, bound)) <= min(map(margin_of, sums))
