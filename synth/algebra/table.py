"""A machine as the paper sees it: m symbols, n states, and full tables of δ and η."""

from dataclasses import dataclass, replace

from synth.algebra.design import MAX_ROWS
from synth.errors import InputError
from synth.model import wordsets
from synth.model.alphabet import Alphabet, byte_class
from synth.model.machine import Machine
from synth.model.words import Cube
from synth.model.wordsets import WordSet, lowest_word, of_cube
from synth.search.grid import grid_of


@dataclass(frozen=True)
class Table:
    """`targets[q][a]` is δ, and `outputs[q][a]` the output word of that move: in a Moore machine, that
    of its target. `origins` are the machine's states that these stand for, and `words` each symbol's."""

    symbols: tuple[str, ...]
    words: tuple[WordSet, ...]
    states: tuple[str, ...]
    origins: tuple[int, ...]
    start: int
    targets: tuple[tuple[int, ...], ...]
    outputs: tuple[tuple[int, ...], ...]
    state_outputs: tuple[int, ...] | None

    def __post_init__(self) -> None:
        check_rows(len(self.symbols), len(self.states))

    def transitions(self) -> list[tuple[int, int]]:
        """Each (symbol, state), in the paper's order."""
        return [(symbol, state) for symbol in range(len(self.symbols)) for state in range(len(self.states))]

    def split(self) -> Table:
        """The maximally split machine: state number d is "entered by transition d".

        A start state that nothing enters stays, as one more.
        """
        pairs, count = self.transitions(), len(self.states)
        entered = [self.targets[state][symbol] for symbol, state in pairs]
        names = [f"{self.symbols[symbol]}·{self.states[state]}" for symbol, state in pairs]
        if self.start not in entered:
            entered.append(self.start)
            names.append(self.states[self.start])
        return replace(
            self,
            states=tuple(names),
            origins=tuple(self.origins[state] for state in entered),
            start=entered.index(self.start),
            targets=tuple(tuple(range(state, len(pairs), count)) for state in entered),
            outputs=tuple(self.outputs[state] for state in entered),
            state_outputs=self.state_outputs and tuple(self.state_outputs[state] for state in entered),
        )


def table_of(machine: Machine, each_word: bool = False) -> Table:
    """For a completed machine. Plain words count as one symbol a class, unless `each_word`.

    Output bits that the machine leaves open count as 0.
    """
    inputs, origins = machine.inputs, tuple(sorted(machine.routes()))
    if inputs.symbols is not None:
        words = [of_cube(inputs.cube(symbol)) for symbol in inputs.symbols]
    elif each_word:
        check_rows(1 << inputs.bits, len(origins))
        words = [of_cube(Cube.exact(word, inputs.bits)) for word in range(1 << inputs.bits)]
    elif (grid := grid_of(machine)).exclusive:
        words = grid.columns
    else:
        raise InputError("this machine has too many input classes to write a row for each")
    check_rows(len(words), len(origins))
    samples = [lowest_word(members) for members in words]
    moves = {state: [machine.move(state, word) for word in samples] for state in origins}
    place: dict[int | None, int] = {state: k for k, state in enumerate(origins)}
    return Table(
        symbols=inputs.symbols or tuple(_class_name(members, inputs) for members in words),
        words=tuple(words),
        states=tuple(machine.states[state] for state in origins),
        origins=origins,
        start=place[machine.start],
        targets=tuple(tuple(place[move.target] for move in moves[state]) for state in origins),
        outputs=tuple(tuple(machine.output(m.target, m).value for m in moves[state]) for state in origins),
        state_outputs=tuple(machine.state_outputs[s].value for s in origins) if machine.moore else None,
    )


def check_rows(symbols: int, count: int, what: str = "states") -> None:
    if symbols * count > MAX_ROWS:
        raise InputError(
            f"the system would have a row for each of {symbols:,} symbols in {count:,} {what}, "
            f"and exact algebra stops at {MAX_ROWS:,} rows; `slrnn solve` takes larger machines"
        )


def _class_name(words: WordSet, inputs: Alphabet) -> str:
    guard = wordsets.guard_for(words)
    if inputs.is_bytes:
        return byte_class(guard)
    return "not " * guard.negated + "|".join(cube.text(inputs.bits) for cube in guard.cubes)
