"""A first-order network for state codes that are given: a hyperplane for each latch and output bit.

The neurons read the input bits themselves, with no decoder. A point has the input word in its low bits
and the state's code above them; for a Mealy output, the next state's code follows (Eq. 11).
"""

import logging
from collections.abc import Mapping
from typing import NamedTuple

from synth.errors import CheckFailed
from synth.model import wordsets
from synth.model.machine import Machine
from synth.model.network import Latch, Network, Unit
from synth.model.words import ANY, Cube
from synth.search.hyperplanes.hidden import HiddenLayer, unit_of
from synth.search.hyperplanes.separation import Farkas, Separation

log = logging.getLogger(__name__)


class Case(NamedTuple):
    """Points, and the word that the neurons in question must give there."""

    state: int
    inputs: Cube
    target: int | None
    answer: Cube


class Conflict(NamedTuple):
    """A transition, or with `word` None a state, that a certificate counts `times` times."""

    times: int
    state: int
    word: int | None
    target: int | None
    point: int


class NoHyperplane(CheckFailed):
    """`unit` must fire for each of `high` and for none of `low`, and their points have the same total."""

    def __init__(self, message: str, unit: str, high: list[Conflict], low: list[Conflict]) -> None:
        super().__init__(message)
        self.unit, self.high, self.low = unit, high, low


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

    Raises NoHyperplane unless `layered`, which puts hidden units under each neuron that needs them.
    """
    width = machine.inputs.bits
    hidden = HiddenLayer(effort, seed)
    inputs = [f"i{k}" for k in range(width)]
    latches, neurons = [f"s{k}" for k in range(bits)], [f"y{k}" for k in range(bits)]

    def point(case: Case, signals: int) -> Cube:
        following = 0 if case.target is None else codes[case.target]
        value = case.inputs.value | codes[case.state] << width | following << width + bits
        every = (1 << signals) - 1
        return Cube((case.inputs.care | -1 << width) & every, value & every)

    def units(letter: str, count: int, cases: list[Case], signals: list[str], skip: int = 0) -> list[Unit]:
        """The first `skip` signals are not read."""
        full = [point(case, len(signals)) for case in cases]
        cubes, read, made = [Cube(care >> skip, value >> skip) for care, value in full], signals[skip:], []
        for bit in range(count):
            log.info("%s%d", letter, bit)
            cared = [k for k, case in enumerate(cases) if case.answer.care >> bit & 1]
            sides = [[k for k in cared if cases[k].answer.value >> bit & 1 == level] for level in (1, 0)]
            high, low = ([cubes[k] for k in side] for side in sides)
            separation = Separation(high, low, len(read))
            if separation.possible:
                made.append(unit_of(f"{letter}{bit}", separation.hyperplane(effort, seed), read))
            elif layered:
                made.append(hidden.gate(f"{letter}{bit}", high, low, [s for s in read if s[0] != "y"]))
            else:
                by_side = [[cases[k] for k in side] for side in sides]
                raise _refusal(machine, f"{letter}{bit}", separation.certificate(), by_side, read)
        return made

    states = sorted(machine.routes())
    moves = [
        Case(state, cube, move.target, move.output)
        for state in states
        for move in machine.moves[state]
        for cube in (
            wordsets.cover(wordsets.of_guard(move.guard)) if move.guard.negated else move.guard.cubes
        )
    ]
    onward = [m._replace(answer=Cube.exact(codes[m.target], bits)) for m in moves if m.target is not None]
    recurrent = units("y", bits, onward, inputs + latches)
    if machine.moore:
        resting = [Case(state, ANY, None, machine.state_outputs[state]) for state in states]
        outputs = units("o", machine.outputs.bits, resting, inputs + latches, skip=width)
    else:
        known_next = all(move.target is not None or not move.answer.care for move in moves)
        outputs = units("o", machine.outputs.bits, moves, inputs + latches + neurons * known_next)
    return Network(
        inputs=machine.inputs,
        outputs=machine.outputs,
        moore=machine.moore,
        latches=tuple(Latch(f"s{k}", codes[machine.start] >> k & 1, f"y{k}") for k in range(bits)),
        units=(*hidden.units, *recurrent, *outputs),
        output_units=tuple(unit.name for unit in outputs),
    )


def _refusal(
    machine: Machine, unit: str, farkas: Farkas, cases: list[list[Case]], signals: list[str]
) -> NoHyperplane:
    reads_inputs = "i0" in signals
    high, low = (
        [
            Conflict(
                times,
                side[k].state,
                point & ((1 << machine.inputs.bits) - 1) if reads_inputs else None,
                side[k].target,
                point,
            )
            for times, k, point in witnesses
        ]
        for witnesses, side in zip(farkas, cases, strict=True)
    )
    groups = [[k for k, name in enumerate(signals) if name[0] == letter][::-1] for letter in "isy"]
    groups = [group for group in groups if group]

    def line(conflict: Conflict) -> str:
        what = machine.states[conflict.state]
        if conflict.word is not None:
            target = "open" if conflict.target is None else machine.states[conflict.target]
            what = f"δ({machine.inputs.show(conflict.word)}, {what}) = {target}"
        digits = " ".join("".join(str(conflict.point >> k & 1) for k in group) for group in groups)
        return f"  {conflict.times} × {digits}   {what}"

    totals = " | ".join(
        " ".join(str(sum(c.times * (c.point >> k & 1) for c in high)) for k in group) for group in groups
    )
    parts = ", ".join(
        {"i": "input", "s": "state", "y": "next state"}[signals[group[0]][0]] for group in groups
    )
    role, points = "output" if unit[0] == "o" else "state", sum(conflict.times for conflict in high)
    lines = [
        f"no hyperplane gives {role} bit {unit[1:]} under these codes.",
        f"Farkas certificate, checked exactly, on the points ({parts}). Neuron {unit} must fire on",
        *map(line, high),
        "and must not fire on",
        *map(line, low),
        f"Both sides count {points} points and add up to ({totals}), so any weights give them",
        "the same total; but one total must be at least 0 and the other below 0.",
        "Change one of these codes, or add a hidden layer with --network layered.",
    ]
    return NoHyperplane("\n".join(lines), unit, high, low)
