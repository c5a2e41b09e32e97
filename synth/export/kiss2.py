"""KISS2 state tables. What the format cannot say goes in comments, which `restore` reads back."""

import json
import re
from collections.abc import Iterator
from functools import cache

from synth.model.machine import OPEN, Machine
from synth.model.wordsets import cubes_of
from synth.readers.assembly.exported import NOTE


def to_kiss2(machine: Machine) -> str:
    """A Moore machine's or an acceptor's rows show the present state's output, as its core does."""
    plain = all(re.fullmatch(r"(?!ANY$)\w[\w.]*", name, re.ASCII) for name in machine.states)
    names = machine.states if plain else [f"s{state}" for state in range(len(machine.states))]
    inputs, outputs = machine.inputs, machine.outputs
    texts = cache(lambda guard: [cube.text(inputs.bits) for cube in cubes_of(guard)])
    rows = []
    # Some tools ignore `.r` and start in the first row's state.
    for state in sorted(range(len(names)), key=lambda state: state != machine.start):
        for move in machine.moves[state] or (OPEN,):
            target = "*" if move.target is None else names[move.target]
            output = machine.output(state, move).text(outputs.bits)
            rows += [f"{text} {names[state]} {target} {output}" for text in texts(move.guard)]
    lines = [*_notes(machine), f".i {inputs.bits}", f".o {outputs.bits}"]
    for keyword, labels in ((".ilb", inputs.bit_names), (".ob", outputs.bit_names)):
        if labels and all(re.fullmatch(r"[^\s#]+", label) for label in labels):
            lines.append(" ".join([keyword, *labels]))
    lines += [f".p {len(rows)}", f".s {len(names)}", f".r {names[machine.start]}", *rows, ".e"]
    return "\n".join(lines) + "\n"


def _notes(machine: Machine) -> Iterator[str]:
    if machine.moore:
        yield f"{NOTE} kind {machine.kind}"
    if machine.inputs.is_bytes:
        yield f"{NOTE} bytes"
    for side, alphabet in (("input", machine.inputs), ("output", machine.outputs)):
        for symbol, word in alphabet.word_of.items():
            yield f"{NOTE} {side} {word:0{alphabet.bits}b} {json.dumps(symbol)}"
