"""Reading back what an exported file says beyond its format: bits in DOT, names and kinds in KISS2."""

import json
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from synth.errors import InputError
from synth.model.alphabet import BYTES, VERDICT, Alphabet
from synth.model.machine import Kind, Machine, Move
from synth.model.nfa import Nfa
from synth.model.words import ANY, MAX_WORD_BITS, Cube, Guard
from synth.readers.assembly.table import Row, moves_of

NOTE = "# slrnn"

_NOTE = re.compile(
    rf"^[ \t]*{NOTE}[ \t]+(?:kind[ \t]+(acceptor|moore)|(bytes)|"
    r'(input|output)[ \t]+([01]+)[ \t]+(".*"))[ \t]*$',
    re.MULTILINE,
)


def with_bits(machine: Machine | Nfa, graph: dict[str, str], path: Path) -> Machine | Nfa:
    """A DOT machine whose labels are cubes, where the graph's `input_bits` or `output_bits` says so."""
    if "input_bits" not in graph and "output_bits" not in graph:
        return machine
    if isinstance(machine, Nfa):
        raise InputError("a graph with input_bits or output_bits must be deterministic", path)
    inputs = _bit_alphabet(graph.get("input_bits"), machine.inputs, path)
    outputs = _bit_alphabet(graph.get("output_bits"), machine.outputs, path)

    @cache
    def cubes(cube: Cube, named: Alphabet, wanted: Alphabet) -> list[Cube]:
        if wanted is named or cube == ANY:
            return [cube]
        texts = named.show(cube).split("|") if wanted is inputs else [named.show(cube)]
        if not all(len(text) == wanted.bits and not text.strip("01-") for text in texts):
            raise InputError(f"the label {named.show(cube)!r} is not a word of {wanted.bits} bits", path)
        return [Cube.parse(text) for text in texts]

    table = []
    for name, moves in zip(machine.states, machine.moves, strict=True):
        rows = [
            Row(cube, target, cubes(output, machine.outputs, outputs)[0], None)
            for guard, target, output in moves
            for cube in cubes(guard.cubes[0], machine.inputs, inputs)
        ]
        if inputs is machine.inputs:
            table.append(tuple(Move(Guard((row.cube,)), row.target, row.output) for row in rows))
        else:
            table.append(moves_of(rows, name, inputs.bits, path))
    shown = tuple(cubes(output, machine.outputs, outputs)[0] for output in machine.state_outputs)
    return replace(machine, inputs=inputs, outputs=outputs, moves=tuple(table), state_outputs=shown)


def _bit_alphabet(width: str | None, named: Alphabet, path: Path) -> Alphabet:
    if width is None:
        return named
    if width == "bytes":
        return BYTES
    if not (re.fullmatch("[0-9]{1,4}", width) and 1 <= int(width) <= MAX_WORD_BITS):
        raise InputError(f"input_bits and output_bits must be from 1 to {MAX_WORD_BITS}, not {width!r}", path)
    return Alphabet(int(width))


def with_names(machine: Machine, text: str, path: Path) -> Machine:
    """A KISS2 machine with the kind and the symbols that its `# slrnn` comments give."""
    notes = _NOTE.findall(text) if NOTE in text else []
    if any(is_bytes for _, is_bytes, *_ in notes) and machine.inputs.bits == BYTES.bits:
        machine = replace(machine, inputs=BYTES)
    if kinds := [kind for kind, *_ in notes if kind]:
        machine = _as_moore(machine, kinds[0], path)
    if names := [(code, name) for _, _, side, code, name in notes if side == "output"]:
        machine = replace(machine, outputs=_named(names, machine.outputs.bits, path))
        allowed = {ANY, *map(machine.outputs.cube, machine.outputs.word_of)}
        if not allowed >= {*machine.state_outputs, *(move.output for _, move in machine.transitions())}:
            raise InputError(f"an output has no `{NOTE} output` line; add one, or delete them all", path)
    if names := [(code, name) for _, _, side, code, name in notes if side == "input"]:
        inputs = _named(names, machine.inputs.bits, path)
        guards = {word: Guard((inputs.cube(symbol),)) for symbol, word in inputs.word_of.items()}
        table = []
        for state in range(len(machine.states)):
            moves = (machine.move(state, word)._replace(guard=guard) for word, guard in guards.items())
            table.append(tuple(move for move in moves if move.target is not None))
        machine = replace(machine, inputs=inputs, moves=tuple(table))
    return machine


def _as_moore(machine: Machine, kind: Kind, path: Path) -> Machine:
    outputs = [{move.output for move in moves} for moves in machine.moves]
    for name, shown in zip(machine.states, outputs, strict=True):
        if len(shown) != 1:
            raise InputError(f"`{NOTE} kind {kind}` needs one output in all the rows of state {name!r}", path)
    if kind == "acceptor" and machine.outputs.bits != VERDICT.bits:
        raise InputError(f"`{NOTE} kind acceptor` needs outputs of one bit", path)
    return replace(
        machine,
        kind=kind,
        moves=tuple(tuple(move._replace(output=ANY) for move in moves) for moves in machine.moves),
        state_outputs=tuple(shown.pop() for shown in outputs),
    )


def _named(names: list[tuple[str, str]], bits: int, path: Path) -> Alphabet:
    try:
        words = dict(sorted((json.loads(name), int(code, 2)) for code, name in names))
    except json.JSONDecodeError as error:
        raise InputError(f"a `{NOTE}` line has a badly quoted name: {error.doc}", path) from None
    if len(set(words.values())) < len(names) or any(len(code) != bits for code, _ in names):
        raise InputError(f"the `{NOTE}` lines must give each symbol its own word of {bits} bits", path)
    usual = Alphabet.named(words)
    same = usual.word_of == words and usual.bits == bits
    return usual if same else Alphabet(bits, tuple(words), tuple(words.values()))
