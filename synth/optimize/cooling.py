"""One cooling of one circuit."""

import math
from typing import NamedTuple

from synth.optimize.circuit import Circuit
from synth.optimize.kernel import workspace
from synth.optimize.kernel.anneal import anneal
from synth.parallel import checkpoint

# Temperatures, in cells. A circuit that is too deep must melt before it can take another shape.
MELTING = 2.0
WARM = 0.55
COLD = 0.22

STAGES = 16
STAGE_WORK = 200_000
"""Compiled code does not see Ctrl-C, so no stage takes much more than this many microseconds."""


class Attempt(NamedTuple):
    """A circuit on its way to a depth. `late` sums, over its wires, the LUTs by which they miss that."""

    circuit: Circuit
    depth: int
    late: int = 0


def step_work(circuit: Circuit) -> float:
    """About how many microseconds one step takes."""
    return (0.7 + 0.014 * circuit.cells) * (1 + circuit.table.blocks) / 2


def cool(attempt: Attempt, steps: int, tightness: float, seed: int) -> Attempt:
    """The best circuit met. `tightness` is the price, in cells, of a wire with no time to spare."""
    net = workspace.load(attempt.circuit)
    net.random, net.depth_limit, net.tightness, net.best_cost = seed | 1, attempt.depth, tightness, math.inf
    stages = max(STAGES, int(steps * step_work(attempt.circuit) / STAGE_WORK))
    temperature = MELTING if attempt.circuit.depth > attempt.depth else WARM
    for left in reversed(range(stages)):
        checkpoint()
        if not anneal(net, steps // stages, temperature):
            raise AssertionError("the search holds a wrong circuit")
        if not net.late:
            temperature = min(temperature, WARM)
        temperature *= (COLD / temperature) ** (1 / max(1, left))
    return Attempt(workspace.best_circuit(net, attempt.circuit.table), attempt.depth, int(net.best_late))
