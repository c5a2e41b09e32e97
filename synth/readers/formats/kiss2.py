"""KISS2 state tables, alone or inside a BLIF model's `.start_kiss` block."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from synth.errors import InputError
from synth.files import read_text
from synth.model.alphabet import Alphabet
from synth.model.machine import Machine
from synth.model.words import MAX_WORD_BITS, Cube
from synth.readers import Reading, check_size
from synth.readers.assembly.exported import with_names
from synth.readers.assembly.table import Row, moves_of

ANY_STATE = ("*", "ANY")
OPEN_TARGET = (*ANY_STATE, "-")
COUNTS = (".i", ".o", ".p", ".s")
INPUT_NAMES, OUTPUT_NAMES = (".ilb", ".inputs"), (".ob", ".outputs")
ENDS = (".e", ".end", ".end_kiss")
IGNORED = (".code", ".model", ".type", ".latch_order", ".kiss")
BLIF_LOGIC = (".names", ".latch", ".mlatch", ".gate", ".subckt", ".exdc")


class _Line(NamedTuple):
    number: int
    cube: str
    source: str
    target: str
    output: str


@dataclass
class _Table:
    path: Path
    rows: list[_Line] = field(default_factory=list)
    headers: dict[str, tuple[int, list[str]]] = field(default_factory=dict)
    started: int | None = None
    ended: int | None = None
    in_logic: bool = False

    def count(self, keyword: str) -> int | None:
        return int(self.headers[keyword][1][0]) if keyword in self.headers else None


def read(path: Path, reading: Reading) -> Machine:
    text = read_text(path)
    table = _scan(text, path)
    inputs = _alphabet(table, ".i", INPUT_NAMES, len(table.rows[0].cube))
    outputs = _alphabet(table, ".o", OUTPUT_NAMES, len(table.rows[0].output))
    sources = [row.source for row in table.rows if row.source not in ANY_STATE]
    # A dash is the open next state unless the table has rows for a state of that name.
    unnamed = set(OPEN_TARGET) - set(sources)
    names = dict.fromkeys(sources + [row.target for row in table.rows if row.target not in unnamed])
    index = {name: k for k, name in enumerate(names)}
    _check_names(table, index, set(sources))
    everywhere = len(table.rows) - len(sources)
    check_size(path, len(index), len(sources) + everywhere * len(index))

    input_cubes, output_cubes = _Cubes(path, "input", inputs.bits), _Cubes(path, "output", outputs.bits)
    leaving: dict[int, list[Row]] = defaultdict(list)
    for number, cube, source, target, output in table.rows:
        row = Row(
            input_cubes.parse(cube, number), index.get(target), output_cubes.parse(output, number), number
        )
        for state in index.values() if source in ANY_STATE else (index[source],):
            leaving[state].append(row)
    _check_not_cut(table)
    machine = Machine(
        name=path.stem,
        kind="mealy",
        inputs=inputs,
        outputs=outputs,
        states=tuple(index),
        start=_start(table, index, reading),
        moves=tuple(moves_of(leaving[state], name, inputs.bits, path) for name, state in index.items()),
    )
    return with_names(machine, text, path)


def _scan(text: str, path: Path) -> _Table:
    # A quick refusal, before each line becomes an object. Comments and blank lines get as much room again.
    check_size(path, 0, text.count("\n") // 2)
    table, blif = _Table(path), ".start_kiss" in text.lower()
    directive: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        words = line.split()
        if "#" in line:
            words = _without_comment(words)
        if not words:
            continue
        if directive or words[0][0] == ".":
            directive += words
            if directive[-1] == "\\" and len(directive) > 1:
                directive.pop()
            else:
                _directive(table, directive[0].lower(), directive[1:], number, blif)
                directive = []
        elif table.in_logic:
            continue
        elif table.ended:
            raise InputError(f"a row after the end of the table on line {table.ended}", path, number)
        elif len(words) != 4:
            cause = f"a row needs 4 fields (input, state, next state, output), but this one has {len(words)}"
            raise InputError(cause, path, number)
        else:
            table.rows.append(_Line(number, *words))
    if not table.rows:
        raise InputError("the table has no rows", path, 1)
    return table


def _without_comment(words: list[str]) -> list[str]:
    """`#` starts a comment, but inside a state's name it is part of the name."""
    for k, word in enumerate(words):
        is_name = k in (1, 2) and words[0].lower() not in COUNTS
        if word[0] == "#" or ("#" in word and not is_name):
            return [*words[:k], *filter(None, [word.partition("#")[0]])]
    return words


def _directive(table: _Table, keyword: str, values: list[str], number: int, blif: bool) -> None:
    """Outside its `.start_kiss` block, a BLIF file may hold logic and timing, which add nothing."""

    def refusal(cause: str) -> InputError:
        return InputError(cause, table.path, number)

    beside = blif and (table.started is None or table.ended is not None)
    table.in_logic = beside and keyword == ".names"
    if keyword in ENDS:
        table.ended = table.ended or number
    elif keyword == ".start_kiss":
        if table.started:
            raise refusal(f"a second table, after line {table.started}; give each machine a file of its own")
        table.started, table.ended = number, None
    elif keyword in (*INPUT_NAMES, *OUTPUT_NAMES):
        table.headers.setdefault(keyword, (number, []))[1].extend(values)
    elif keyword in (*COUNTS, ".r"):
        if keyword in COUNTS and not (len(values) == 1 and values[0].isdecimal() and len(values[0]) < 12):
            raise refusal(f"{keyword} needs one whole number")
        if keyword in (".i", ".o") and not int(values[0]):
            raise refusal(f"{keyword} must be at least 1; for none, write {keyword} 1 and a column of -")
        if len(values) != 1:
            raise refusal(".r needs the name of one state")
        first, earlier = table.headers.setdefault(keyword, (number, values))
        if earlier != values:
            raise refusal(f"{keyword} contradicts line {first}")
    elif keyword in BLIF_LOGIC and not blif:
        raise refusal(f"{keyword} is logic; a BLIF file is read only if it has a .start_kiss table")
    elif keyword not in IGNORED and not beside:
        raise refusal(f"unknown directive {keyword}")


def _alphabet(table: _Table, count: str, labels: tuple[str, ...], first_row: int) -> Alphabet:
    bits = first_row if count not in table.headers else table.count(count) or 0
    if not 1 <= bits <= MAX_WORD_BITS:
        line = table.headers[count][0] if count in table.headers else table.rows[0].number
        raise InputError(f"{count} must be from 1 to {MAX_WORD_BITS}, not {bits}", table.path, line)
    lists = (
        tuple(dict.fromkeys(table.headers[keyword][1])) for keyword in labels if keyword in table.headers
    )
    return Alphabet(bits, bit_names=next((names for names in lists if len(names) == bits), None))


class _Cubes:
    def __init__(self, path: Path, side: str, bits: int) -> None:
        self._path, self._side, self._bits = path, side, bits
        self._known: dict[str, Cube] = {}

    def parse(self, text: str, line: int) -> Cube:
        if text not in self._known:
            # Espresso also writes a don't-care as 2, and people as x.
            plain = text.lower().replace("x", "-").replace("2", "-")
            if plain.strip("01-"):
                raise InputError(f"the {self._side} {text!r} may hold only 0, 1 and -", self._path, line)
            if len(plain) != self._bits:
                cause = f"the {self._side} {text!r} is {len(plain)} wide, but the table's is {self._bits}"
                raise InputError(cause, self._path, line)
            self._known[text] = Cube.parse(plain)
        return self._known[text]


def _check_names(table: _Table, index: dict[str, int], sources: set[str]) -> None:
    """Names that would silently add a state. They stand if `.s` counts them."""
    if (table.count(".s") or 0) >= len(index):
        return
    if "-" in sources:
        cause = "the present state - may be every state or a name; write * for every state, or count it in .s"
        raise InputError(cause, table.path, next(row.number for row in table.rows if row.source == "-"))
    folded = {name.lower(): name for name in sorted(sources)} if len(index) > len(sources) else {}
    for row in table.rows if folded else ():
        if row.target in index and row.target not in sources and row.target.lower() in folded:
            cause = f"{row.target!r} has no rows, but {folded[row.target.lower()]!r} has"
            raise InputError(f"{cause}; spell them alike, or count both in .s", table.path, row.number)


def _check_not_cut(table: _Table) -> None:
    """Counts in real files are often stale. But too few rows and no end mark may well be a cut file."""
    promised = table.count(".p")
    if table.ended is None and promised is not None and len(table.rows) < promised:
        cause = (
            f"the file seems cut short: .p promises {promised} rows, but it ends after {len(table.rows)}; "
            "if the table is whole, correct .p or end it with .e"
        )
        raise InputError(cause, table.path, table.rows[-1].number)


def _start(table: _Table, index: dict[str, int], reading: Reading) -> int:
    line, (name,) = table.headers.get(".r", (None, [next(iter(index), None)]))
    if reading.start is not None:
        line, name = None, reading.start
    if name is None:
        raise InputError("no start state: the table names no state", table.path, table.rows[0].number)
    if name not in index:
        raise InputError(f"the start state {name!r} is in no row", table.path, line)
    return index[name]
