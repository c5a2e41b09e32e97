"""A machine under given state codes, as the points that its neurons see."""

from collections.abc import Mapping
from typing import NamedTuple

from synth.model import wordsets
from synth.model.machine import Machine
from synth.model.words import ANY, Cube


class Case(NamedTuple):
    """A state under some input words, and the word that the neurons in question must give there."""

    state: int
    inputs: Cube
    target: int | None
    answer: Cube


class Signals(NamedTuple):
    """How many bits a point has of each kind, from its lowest: the input word, the state's code, and for
    a Mealy output the next state's code (Eq. 11)."""

    inputs: int
    latches: int
    neurons: int = 0

    def names(self) -> list[str]:
        return [f"{letter}{k}" for letter, count in zip("isy", self, strict=True) for k in range(count)]

    def parts(self) -> dict[str, range]:
        """The bits of each kind that is read, most significant first."""
        ends = [0, self.inputs, self.inputs + self.latches, sum(self)]
        kinds = zip(("input", "state", "next state"), ends, ends[1:], strict=False)
        return {kind: range(first, last)[::-1] for kind, first, last in kinds if first < last}

    def points(self, case: Case, codes: Mapping[int, int]) -> Cube:
        following = codes[case.target] if self.neurons and case.target is not None else 0
        value = case.inputs.value | (codes[case.state] | following << self.latches) << self.inputs
        return Cube(case.inputs.care | ((1 << self.latches + self.neurons) - 1) << self.inputs, value)


def move_cases(machine: Machine) -> list[Case]:
    """Each cube of each reachable move, with its output."""
    return [
        Case(state, cube, target, output)
        for state in sorted(machine.routes())
        for guard, target, output in machine.moves[state]
        for cube in wordsets.cubes_of(guard)
    ]


def state_cases(machine: Machine) -> list[Case]:
    """Each reachable state of a Moore machine, with its output."""
    return [Case(state, ANY, None, machine.state_outputs[state]) for state in sorted(machine.routes())]
