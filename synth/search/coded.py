"""A first-order network for state codes that are given: a hyperplane for each latch and output bit.

The neurons read the input bits themselves, with no decoder.
"""

import logging
from collections.abc import Mapping

from synth.errors import InputError
from synth.model.machine import Machine
from synth.model.network import Latch, Network, Unit
from synth.model.words import Cube
from synth.search.hyperplanes.cases import Case, Signals, move_cases, state_cases
from synth.search.hyperplanes.hidden import HiddenLayer
from synth.search.hyperplanes.refusal import refusal
from synth.search.hyperplanes.separation import Points, Separation

MAX_HIDDEN_WORK = 200_000_000
"""States × the hidden units' connections. Checking the network visits every unit in every state."""

_ROLES = {"y": "state", "o": "output"}

log = logging.getLogger(__name__)


def coded(
    machine: Machine,
    codes: Mapping[int, int],
    bits: int,
    *,
    layered: bool,
    effort: float = 1.0,
    seed: int = 1,
) -> Network:
    """The network at ε = 0, where each reachable state has the given code of so many `bits`.

    A neuron that no hyperplane gives gets hidden units if `layered`, and is otherwise a CheckFailed.
    """
    hidden = HiddenLayer(effort, seed)

    def units(letter: str, count: int, cases: list[Case], signals: Signals) -> list[Unit]:
        points, names, made = (
            Points([signals.points(c, codes) for c in cases], sum(signals)),
            signals.names(),
            [],
        )
        for bit in range(count):
            name = f"{letter}{bit}"
            log.info("neuron %s", name)
            high, low = _sides(cases, bit)
            separation = Separation(points, high, low)
            if separation.possible:
                made.append(separation.hyperplane(effort, seed).unit(name, names))
            elif layered:
                above, below = ([points.cubes[k] for k in side] for side in (high, low))
                made.append(hidden.gate(name, above, below, signals._replace(neurons=0).names()))
                _check_size(hidden, len(codes))
            else:
                role = f"{_ROLES[letter]} bit {bit}"
                raise refusal(machine, role, name, separation.certificate(), cases, signals)
        return made

    moves, width = move_cases(machine), machine.inputs.bits
    onward = [m._replace(answer=Cube.exact(codes[m.target], bits)) for m in moves if m.target is not None]
    recurrent = units("y", bits, onward, Signals(width, bits))
    if machine.moore:
        outputs = units("o", machine.outputs.bits, state_cases(machine), Signals(0, bits))
    else:
        known_next = all(move.target is not None or not move.answer.care for move in moves)
        outputs = units("o", machine.outputs.bits, moves, Signals(width, bits, bits if known_next else 0))
    return Network(
        inputs=machine.inputs,
        outputs=machine.outputs,
        moore=machine.moore,
        latches=tuple(Latch(f"s{k}", codes[machine.start] >> k & 1, f"y{k}") for k in range(bits)),
        units=(*hidden.units, *recurrent, *outputs),
        output_units=tuple(unit.name for unit in outputs),
    )


def _sides(cases: list[Case], bit: int) -> tuple[list[int], list[int]]:
    """The cases that want the bit high, and those that want it low."""
    high = [k for k, case in enumerate(cases) if case.answer.value >> bit & 1]
    low = [k for k, (*_, (care, value)) in enumerate(cases) if (care & ~value) >> bit & 1]
    return high, low


def _check_size(hidden: HiddenLayer, states: int) -> None:
    if states * hidden.connections > MAX_HIDDEN_WORK:
        raise InputError(
            f"--network layered needs at least {hidden.connections:,} hidden connections here, and for "
            f"{states:,} states the limit is {MAX_HIDDEN_WORK // states:,}; try --network first or higher"
        )
