"""The user's own encoding: a TOML file with any of the tables `[states]`, `[inputs]` and `[outputs]`.

Each gives names their bits, most significant first, as `Happy = "01"` or `Happy = [0, 1]`.
"""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from synth.errors import InputError
from synth.files import read_text
from synth.model.alphabet import Alphabet
from synth.model.machine import Machine, Move
from synth.model.words import ANY, MAX_WORD_BITS, Cube, Guard
from synth.phrases import first_few
from synth.readers.toml_text import TomlText

_TABLES = ("states", "inputs", "outputs")


@dataclass(frozen=True)
class Table:
    """`kind` and `file` place the messages."""

    kind: str
    bits: int
    words: dict[str, int]
    file: Path | None = None

    @classmethod
    def one_hot(cls, symbols: tuple[str, ...]) -> Table:
        if len(symbols) > MAX_WORD_BITS:
            raise InputError(f"--inputs onehot takes at most {MAX_WORD_BITS} symbols, not {len(symbols):,}")
        return cls("inputs", len(symbols), {symbol: 1 << k for k, symbol in enumerate(symbols)})

    def require(self, needed: list[str], known: tuple[str, ...]) -> None:
        """Every `needed` name must have a code, and only `known` names may."""
        for name in sorted(self.words.keys() - set(known)):
            hint = "".join(f"; did you mean {close!r}?" for close in get_close_matches(name, known, 1))
            raise InputError(f"[{self.kind}] names {name!r}, which the machine lacks{hint}", self.file)
        if missing := [repr(name) for name in needed if name not in self.words]:
            raise InputError(f"[{self.kind}] gives no code for {first_few(missing, 8)}", self.file)

    def applied_to(self, alphabet: Alphabet) -> Alphabet:
        if alphabet.symbols is None:
            raise InputError(f"the machine's {self.kind} are bits already, so they take no codes", self.file)
        self.require(list(alphabet.symbols), alphabet.symbols)
        return Alphabet(self.bits, alphabet.symbols, tuple(self.words[name] for name in alphabet.symbols))


class Encoding(NamedTuple):
    states: Table | None = None
    inputs: Table | None = None
    outputs: Table | None = None

    def recode(self, machine: Machine) -> Machine:
        """The machine as read, under the input and output codes. A word that is no code has no move."""
        inputs, outputs = machine.inputs, machine.outputs
        if self.inputs is not None:
            inputs = self.inputs.applied_to(inputs)
        if self.outputs is not None:
            outputs = self.outputs.applied_to(outputs)

        def guard(old: Guard) -> Guard:
            symbols = (name for name, word in machine.inputs.word_of.items() if old.holds(word))
            return old if self.inputs is None else Guard(tuple(map(inputs.cube, symbols)))

        def output(old: Cube) -> Cube:
            return old if self.outputs is None or old == ANY else outputs.cube(machine.outputs.show(old))

        guards = {old: guard(old) for old in {move.guard for _, move in machine.transitions()}}
        moves = tuple(
            tuple(
                [Move(guards[g], t, output(o)) for g, t, o in row if guards[g].cubes or self.inputs is None]
            )
            for row in machine.moves
        )
        state_outputs = tuple(map(output, machine.state_outputs))
        return replace(machine, inputs=inputs, outputs=outputs, moves=moves, state_outputs=state_outputs)


def read_codes(path: Path) -> Encoding:
    file = TomlText(read_text(path), path)
    tables: dict[str, Table] = {}
    for heading, entries in file.parse().items():
        kind = heading.lower()
        if kind not in _TABLES or not isinstance(entries, dict):
            raise file.error(f"{heading!r} is none of the tables [states], [inputs] and [outputs]", heading)
        if kind in tables:
            raise file.error(f"[{kind}] is given twice", heading)
        tables[kind] = _table(heading, entries, file)
    if not tables:
        raise InputError("holds none of the tables [states], [inputs] and [outputs]", path)
    return Encoding(**tables)


def _table(heading: str, entries: dict[str, object], file: TomlText) -> Table:
    def refusal(cause: str, *name: str) -> InputError:
        return file.error(f"[{heading.lower()}] {cause}", heading, *name)

    owners: dict[str, str] = {}
    for name, value in entries.items():
        text = (
            "".join(map(str, value)) if isinstance(value, list) and all(v in (0, 1) for v in value) else value
        )
        if not isinstance(text, str) or not (digits := "".join(text.split())) or digits.strip("01"):
            raise refusal(f'{name} = {value!r} is no code; write bits in quotes, as "01"', name)
        other, owner = next(iter(owners.items()), (digits, name))
        if len(digits) != len(other):
            raise refusal(f"{name!r} has {len(digits)} bits, but {owner!r} has {len(other)}", name)
        if owners.setdefault(digits, name) != name:
            raise refusal(f"{owners[digits]!r} and {name!r} have the same code, {digits}", name)
    if not owners:
        raise refusal("is empty")
    bits = len(next(iter(owners)))
    if bits > MAX_WORD_BITS:
        raise refusal(f"has codes of {bits} bits, and the limit is {MAX_WORD_BITS}")
    return Table(heading.lower(), bits, {name: int(digits, 2) for digits, name in owners.items()}, file.path)
