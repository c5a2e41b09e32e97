"""The paper's constructions by name, and the choice among them."""

from functools import partial

from synth.construct import exact, minsky, products
from synth.model.machine import Machine
from synth.model.solution import Construction

LATCH_COST = 4
"""In connections: a latch fills a logic cell, and a cell reads four signals."""


def sizes(machine: Machine) -> dict[str, float]:
    """About how many connections each construction needs."""
    states = len(machine.states)
    live, dense = machine.own_states, (states - 1).bit_length()
    edges = len(
        {(state, move.target) for state, move in machine.transitions() if move.target != machine.sink}
    )
    return {
        "higher": (dense + 1) * min(states * dense, edges * dense / 2) + LATCH_COST * dense,
        "goudreau": 2 * edges + LATCH_COST * live,
        "minsky": minsky.weight_count(machine) + LATCH_COST * len(minsky.split_states(machine)),
    }


def construct(machine: Machine, name: str = "auto", epsilon: int = 0) -> Construction:
    """A single-layer network that tolerates `epsilon`."""
    if name == "auto":
        size = sizes(machine)
        name = min(size, key=size.__getitem__)
    if name == "minsky":
        network, levels = minsky.minsky(machine), minsky.LEVELS
    else:
        network, levels = (
            {"goudreau": products.goudreau, "higher": products.higher}[name](machine),
            products.LEVELS,
        )
    if exact.is_small(machine):
        wanted = partial(minsky.wanted_sums, machine) if name == "minsky" else None
        network = exact.solved(network, machine, wanted)
    scaled = frozenset((2 * epsilon + 1) * level + epsilon for level in levels)
    return Construction(name, network.scaled(epsilon), levels=scaled)
