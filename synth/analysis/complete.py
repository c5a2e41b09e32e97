"""Deciding what a machine does where its description is silent."""

from dataclasses import replace
from typing import Literal

from synth.model import wordsets
from synth.model.alphabet import Alphabet
from synth.model.machine import Machine, Move
from synth.model.words import ANY, Cube, Guard, bits_for
from synth.model.wordsets import EVERYTHING, WordSet

UNDEFINED = "undefined"


def complete(machine: Machine, open_inputs: Literal["hold", "free"] = "hold") -> Machine:
    """Fill in the missing transitions, or under `free` leave them as don't-cares.

    An acceptor always rejects there. Named outputs become `undefined` for good. A table of bits
    keeps its state and gives zeros.
    """
    if open_inputs == "free" and machine.kind != "acceptor":
        return machine
    if machine.kind == "acceptor" or machine.outputs.symbols is not None:
        return _with_sink(machine)
    return _holding(machine)


def possible_words(inputs: Alphabet) -> WordSet:
    """Every word, unless the user chose the input codes: then no other word is expected."""
    if inputs.codes is None:
        return EVERYTHING
    return wordsets.union(wordsets.of_cube(Cube.exact(code, inputs.bits)) for code in inputs.codes)


def uncovered(machine: Machine) -> list[WordSet]:
    """For each state, the input words that have no move."""
    possible = possible_words(machine.inputs)
    return [
        possible & ~wordsets.union([wordsets.of_guard(m.guard) for m in moves]) for moves in machine.moves
    ]


def _holding(machine: Machine) -> Machine:
    every_bit = (1 << machine.outputs.bits) - 1
    care = 0 if machine.moore else every_bit
    table = []
    for state, (moves, missing) in enumerate(zip(machine.moves, uncovered(machine), strict=True)):
        filled = [
            Move(guard, state if target is None else target, Cube(care, output.value))
            for guard, target, output in moves
        ]
        if missing.satisfiable():
            filled.append(Move(wordsets.guard_for(missing), state, Cube(care, 0)))
        table.append(tuple(filled))
    outputs = tuple(Cube(every_bit, output.value) for output in machine.state_outputs)
    return replace(machine, moves=tuple(table), state_outputs=outputs)


def _with_sink(machine: Machine) -> Machine:
    missing = uncovered(machine)
    if not any(words.satisfiable() for words in missing):
        return machine
    if machine.kind == "acceptor":
        name, output = _fresh("rejected", machine.states), Cube(1, 0)
    else:
        symbol = _fresh(UNDEFINED, machine.outputs.symbols or ())
        machine = _with_outputs(machine, _extended(machine.outputs, symbol))
        name, output = _fresh(UNDEFINED, machine.states), machine.outputs.cube(symbol)
    sink, on_move = len(machine.states), ANY if machine.moore else output
    table = [
        (*moves, Move(wordsets.guard_for(words), sink, on_move)) if words.satisfiable() else moves
        for moves, words in zip(machine.moves, missing, strict=True)
    ]
    possible = possible_words(machine.inputs)
    stay = Guard((ANY,)) if possible.valid() else wordsets.guard_for(possible)
    return replace(
        machine,
        states=(*machine.states, name),
        moves=(*table, (Move(stay, sink, on_move),)),
        state_outputs=(*machine.state_outputs, output) if machine.moore else (),
        sink=sink,
    )


def _fresh(name: str, taken: tuple[str, ...]) -> str:
    while name in taken:
        name += "'"
    return name


def _extended(outputs: Alphabet, symbol: str) -> Alphabet:
    if outputs.codes is None:
        return Alphabet.named([*outputs.word_of, symbol])
    spare = min(set(range(len(outputs.codes) + 1)) - set(outputs.codes))
    symbols, codes = zip(*sorted([*outputs.word_of.items(), (symbol, spare)]), strict=True)
    return Alphabet(max(outputs.bits, bits_for(spare + 1)), symbols, codes)


def _with_outputs(machine: Machine, outputs: Alphabet) -> Machine:
    """The same machine, with its output symbols under the words of a larger alphabet."""
    recoded = {machine.outputs.cube(symbol): outputs.cube(symbol) for symbol in machine.outputs.word_of}
    recoded[ANY] = ANY
    moves = tuple(tuple([Move(g, t, recoded[output]) for g, t, output in moves]) for moves in machine.moves)
    state_outputs = tuple(recoded[output] for output in machine.state_outputs)
    return replace(machine, outputs=outputs, moves=moves, state_outputs=state_outputs)
