"""A deterministic finite state machine: the reference that every check runs against."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from synth.model.alphabet import Alphabet
from synth.model.words import ANY, Cube, Guard

Kind = Literal["mealy", "moore", "acceptor"]


class Move(NamedTuple):
    """A transition. `target` is None where it is left open; `output` is ANY but in a Mealy machine."""

    guard: Guard
    target: int | None
    output: Cube = ANY


OPEN = Move(Guard((ANY,)), None)


@dataclass(frozen=True, kw_only=True)
class Machine:
    """States are indices into `states`.

    The guards of one state's `moves` never overlap, and an input that none holds is left open;
    `synth.analysis.complete` fills those in. Where the inputs are named, a move as read stands for one
    symbol. `state_outputs` is empty in a Mealy machine. `sink` is the state that completion added,
    if any; it leads only to itself.
    """

    name: str
    kind: Kind
    inputs: Alphabet
    outputs: Alphabet
    states: tuple[str, ...]
    start: int
    moves: tuple[tuple[Move, ...], ...]
    state_outputs: tuple[Cube, ...] = ()
    sink: int | None = None

    @property
    def moore(self) -> bool:
        """Whether the output depends on the state alone."""
        return self.kind != "mealy"

    @property
    def own_states(self) -> int:
        """How many states there are, less the added sink."""
        return len(self.states) - (self.sink is not None)

    def transitions(self) -> Iterator[tuple[int, Move]]:
        return ((state, move) for state, moves in enumerate(self.moves) for move in moves)

    def move(self, state: int | None, word: int) -> Move:
        """The move that `word` takes. State None is "off the table", where nothing is specified."""
        if state is None:
            return OPEN
        if state not in self._lookups:
            self._lookups[state] = _single_word_moves(self.moves[state], self.inputs.bits)
        found = self._lookups[state].get(word)
        return found or next((move for move in self.moves[state] if move.guard.holds(word)), OPEN)

    @cached_property
    def _lookups(self) -> dict[int, dict[int, Move]]:
        """Filled as states are visited, so that a step does not cost as much as the alphabet is large."""
        return {}

    def output(self, state: int | None, move: Move) -> Cube:
        """What `o` shows in `state` while the input selects `move`."""
        return self.state_outputs[state] if self.moore and state is not None else move.output

    def walk(self, words: Iterable[int]) -> list[int | None]:
        """The start state, then the state after each word."""
        states: list[int | None] = [self.start]
        for word in words:
            states.append(self.move(states[-1], word).target)
        return states

    def run(self, words: Iterable[int]) -> list[Cube]:
        """A Mealy machine's output for each word; else the output at the start and after each word."""
        words = list(words)
        states = self.walk(words)
        if self.moore:
            return [self.output(state, OPEN) for state in states]
        return [self.move(state, word).output for state, word in zip(states, words, strict=False)]

    def routes(self) -> dict[int, tuple[int, Move] | None]:
        """Each reachable state, nearest first, with the state and move that a shortest string arrives by."""
        arrival: dict[int, tuple[int, Move] | None] = {self.start: None}
        for state in (queue := [self.start]):
            for move in self.moves[state]:
                if move.target is not None and move.target not in arrival:
                    arrival[move.target] = state, move
                    queue.append(move.target)
        return arrival


def _single_word_moves(moves: Iterable[Move], bits: int) -> dict[int, Move]:
    every = (1 << bits) - 1
    plain = (move for move in moves if not move.guard.negated)
    return {value: move for move in plain for care, value in move.guard.cubes if care == every}
