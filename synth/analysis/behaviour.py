"""Machines, NFAs and networks behind one interface, with states made only as they are reached."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any

from synth.analysis.complete import UNDEFINED
from synth.analysis.symbolic import Evaluator, partition
from synth.model.alphabet import VERDICTS, Alphabet, is_acceptor
from synth.model.machine import OPEN, Machine
from synth.model.network import Contents, Network
from synth.model.nfa import Nfa
from synth.model.words import Cube
from synth.model.wordsets import EVERYTHING, WordSet, of_cube, of_guard

Output = str | Cube
"""A symbol's name, or bits."""

_LOST = "lost"


class Behaviour(ABC):
    """States are hashable values; None is "off the table", where nothing is specified."""

    def __init__(self, start: Hashable, outputs: Alphabet, acceptor: bool) -> None:
        self.start, self._outputs, self._acceptor = start, outputs, acceptor
        self._names: dict[Cube, str] = {outputs.cube(symbol): symbol for symbol in outputs.word_of}

    def first_output(self) -> Output:
        """A Moore machine's output before any input."""
        return self._named(self._resting_output(self.start))

    def step(self, state: Hashable, word: int | None) -> tuple[Hashable, Output]:
        """The next state, and the output that the move gives. Word None is a foreign symbol."""
        if word is None or state is _LOST:
            return _LOST, Cube(1, 0) if self._acceptor else UNDEFINED
        following, output = self._step(state, word)
        return following, self._named(output)

    def show(self, output: Output) -> str:
        if isinstance(output, str):
            return output
        return VERDICTS[output.value] if self._acceptor else self._outputs.show(output)

    def _named(self, output: Cube) -> Output:
        if output in self._names:
            return self._names[output]
        return self._outputs.show(output) if self._names and output.care else output

    @abstractmethod
    def partition(self, state: Any) -> list[WordSet]:
        """Sets of input words, each of which takes one move from `state`."""

    @abstractmethod
    def _resting_output(self, state: Any) -> Cube: ...

    @abstractmethod
    def _step(self, state: Any, word: int) -> tuple[Hashable, Cube]: ...


class _OfMachine(Behaviour):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine.start, machine.outputs, machine.kind == "acceptor")
        self._machine = machine

    def partition(self, state: int) -> list[WordSet]:
        return [of_guard(move.guard) for move in self._machine.moves[state]]

    def _resting_output(self, state: int | None) -> Cube:
        return self._machine.output(state, OPEN)

    def _step(self, state: int, word: int) -> tuple[Hashable, Cube]:
        move = self._machine.move(state, word)
        return move.target, self._machine.output(move.target, move)


class _OfNfa(Behaviour):
    def __init__(self, nfa: Nfa) -> None:
        super().__init__(nfa.closure(nfa.starts), nfa.outputs, acceptor=True)
        self._nfa = nfa

    def partition(self, state: frozenset[int]) -> list[WordSet]:
        return [of_cube(self._nfa.inputs.cube(symbol)) for symbol in self._nfa.inputs.word_of]

    def _resting_output(self, state: frozenset[int]) -> Cube:
        return self._nfa.verdict(state)

    def _step(self, state: frozenset[int], word: int) -> tuple[Hashable, Cube]:
        active = self._nfa.step(state, word)
        return active, self._resting_output(active)


class _OfNetwork(Behaviour):
    def __init__(self, network: Network) -> None:
        super().__init__(network.start, network.outputs, is_acceptor(network))
        self._network, self._evaluator = network, Evaluator(network)

    def partition(self, state: Contents) -> list[WordSet]:
        response = self._evaluator.respond(state)
        pieces = self._evaluator.successors(response, EVERYTHING)
        return [part for words in pieces for part, _ in partition(words, dict.fromkeys(response.outputs))]

    def _resting_output(self, state: Contents) -> Cube:
        return self._clock(state, 0)[1]

    def _step(self, state: Contents, word: int) -> tuple[Hashable, Cube]:
        following, output = self._clock(state, word)
        return following, self._resting_output(following) if self._network.moore else output

    def _clock(self, state: Contents, word: int) -> tuple[Contents, Cube]:
        point = of_cube(Cube.exact(word, self._network.inputs.bits))
        following, output = self._evaluator.step(state, point)
        return following, Cube.exact(output, self._network.outputs.bits)


def behaviour_of(source: Machine | Nfa | Network) -> Behaviour:
    if isinstance(source, Machine):
        return _OfMachine(source)
    return _OfNfa(source) if isinstance(source, Nfa) else _OfNetwork(source)
