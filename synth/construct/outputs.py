"""The output layer, for any network in which some product is high exactly when a given output is due."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from synth.construct.decoder import Decoder
from synth.model.machine import Machine
from synth.model.network import Unit, any_of
from synth.model.words import Cube, Guard

Products = Iterable[tuple[str, ...]]


def output_layer[Case](
    machine: Machine,
    cases: Sequence[tuple[Case, Cube]],
    products: Callable[[list[Case]], Products],
    silent_sink: bool = True,
) -> list[Unit]:
    """A unit for each output bit, over cases that exclude each other, each with its output.

    A unit lists the cases that raise its bit, or those that lower it if they are fewer. With
    `silent_sink`, the machine's sink has no case: there every product is low.
    """
    idle = None
    if silent_sink and machine.sink is not None:
        idle = machine.output(machine.sink, machine.moves[machine.sink][0]).value
    units = []
    for bit in range(machine.outputs.bits):
        low = [case for case, (care, value) in cases if (care & ~value) >> bit & 1]
        high = [case for case, (_, value) in cases if value >> bit & 1]
        negated = 2 * len(low) < len(high) if idle is None else bool(idle >> bit & 1)
        units.append(any_of(f"o{bit}", products(low if negated else high), negated))
    return units


def state_output_layer(
    machine: Machine, present: dict[int, list[tuple[str, ...]]], decoder: Decoder
) -> list[Unit]:
    """The output layer, given the products that tell each state; the sink may have none."""
    silent_sink = machine.sink not in present
    if machine.moore:
        states = [(state, machine.state_outputs[state]) for state in present]
        return output_layer(
            machine, states, lambda chosen: (p for s in chosen for p in present[s]), silent_sink
        )
    moves = [((state, move.guard), move.output) for state in present for move in machine.moves[state]]
    return output_layer(machine, moves, lambda chosen: move_products(chosen, present, decoder), silent_sink)


def move_products(
    moves: Iterable[tuple[int, Guard]], present: dict[int, list[tuple[str, ...]]], decoder: Decoder
) -> list[tuple[str, ...]]:
    """Products of a state and a guard, one of which is high exactly when one of the moves is taken."""
    guards: dict[int, list[Guard]] = defaultdict(list)
    for state, guard in moves:
        guards[state].append(guard)
    return [
        factors + product
        for state, group in guards.items()
        for factors in decoder.alternatives(group)
        for product in present[state]
    ]
