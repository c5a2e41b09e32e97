"""What a step core must show, and what its latches must hold, as it reads a string."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from synth.analysis.extract import listed_contents, machine_of
from synth.analysis.symbolic import Evaluator
from synth.model.machine import Machine
from synth.model.solution import Solution
from synth.model.words import Cube
from synth.model.wordsets import of_cube

START = 0
"""The number of the latch contents at power-up and after a reset."""


class Trace(NamedTuple):
    """`outputs` are as `Machine.run` gives them. `latches` numbers the contents at the start and after each
    word; None stands for any."""

    words: Sequence[int]
    outputs: Sequence[Cube]
    latches: Sequence[int | None]


def finite_machine(solution: Solution) -> Machine | None:
    """The source, if that is a machine; or else the machine that the network runs, if that is small."""
    if isinstance(solution.source, Machine):
        return solution.source
    return machine_of(solution.network, solution.name) if listed_contents(solution.network) else None


class Oracle:
    """Outputs come from the solution's source. If they are watched, latch contents come from its network,
    which shows a wrong next state at once, however deep the output that would betray it.

    `contents` lists the latch contents of all traces so far, by number.
    """

    def __init__(self, solution: Solution, watch_latches: bool) -> None:
        self._source, self._network = solution.source, solution.network
        self.machine = finite_machine(solution)
        self.watches_latches = watch_latches and bool(self._network.latches)
        self.contents = [self._network.start]
        self._numbers = {self._network.start: START}
        self._evaluator = Evaluator(self._network)
        self._step = cache(self._network_step)

    def trace(self, words: Sequence[int]) -> Trace:
        source, outputs, latches, number = self._source, [], list[int | None](), START
        for word in [*words, 0]:
            latches.append(number if self.watches_latches else None)
            number, output = self._step(number, word)
            outputs.append(output)
        if isinstance(source, Machine) and source.walk(words)[-1] is None:
            latches[-1] = None
        return Trace(words, outputs if source is None else source.run(words), latches)

    def _network_step(self, number: int, word: int) -> tuple[int, Cube]:
        inputs, outputs = self._network.inputs, self._network.outputs
        following, output = self._evaluator.step(
            self.contents[number], of_cube(Cube.exact(word, inputs.bits))
        )
        if following not in self._numbers:
            self._numbers[following] = len(self.contents)
            self.contents.append(following)
        return self._numbers[following], Cube.exact(output, outputs.bits)
