"""How near each neuron's sums come to its threshold."""

from collections import Counter, defaultdict

from synth.analysis.symbolic import Evaluator, Response
from synth.model.machine import Machine
from synth.model.solution import Solution
from synth.model.wordsets import WordSet, of_guard, union

MAX_CONTENTS = 5000
NEAREST = 12
"""So many sums are kept on each side of the threshold."""


def margins(solution: Solution) -> tuple[bool, list[list[int]]]:
    """Whether the sums are exact, and each unit's, in rising order.

    Exact sums are those that specified transitions produce. Otherwise they are the two nearest to
    the threshold that the weights allow, which bound the margin from below.
    """
    machine = solution.source
    if not isinstance(machine, Machine) or sum(map(len, solution.codes)) > MAX_CONTENTS:
        return False, [unit.nearest_sums() for unit in solution.network.units]
    found = []
    for sums in map(sorted, _produced(solution, machine)):
        silent = sum(total < 0 for total in sums)
        found.append(sums[max(0, silent - NEAREST) : silent + NEAREST])
    return True, found


def _produced(solution: Solution, machine: Machine) -> list[set[int]]:
    evaluator = Evaluator(solution.network)
    responses: dict[WordSet, set[Response]] = defaultdict(set)
    for moves, codes in zip(machine.moves, solution.codes, strict=True):
        responses[union([of_guard(move.guard) for move in moves])].update(map(evaluator.respond, codes))
    produced: list[set[int]] = [set() for _ in solution.network.units]
    for specified, group in responses.items():
        touched = Counter(unit for response in group for unit in response.sums)
        seen = {pair for response in group for pair in response.sums.items()}
        seen.update(pair for pair in enumerate(evaluator.resting) if touched[pair[0]] < len(group))
        for unit, sums in seen:
            parts = sums.parts.items()
            produced[unit].update(total for total, words in parts if (words & specified).satisfiable())
    return produced
