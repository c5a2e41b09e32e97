"""Labelled strings, in the formats of the Abbadingo and Stamina contests or as a spreadsheet's CSV."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from synth.errors import InputError
from synth.files import read_text

MAX_BYTES = 16 << 20
MAX_LENGTH = 1000
MAX_SYMBOLS = 256

ACCEPTED = ("1", "+", "+1", "1.0", "true", "t", "yes", "y", "accept", "accepted", "positive", "pos")
REJECTED = ("0", "-", "-1", "0.0", "false", "f", "no", "n", "reject", "rejected", "negative", "neg")
LABELS = dict.fromkeys(ACCEPTED, True) | dict.fromkeys(REJECTED, False)
STRING_HEADERS = ("string", "word", "sequence", "input", "trace", "text", "symbols")
LABEL_HEADERS = ("label", "accept", "accepted", "class", "verdict", "result", "output", "target")
EMPTY = ("ε", "ϵ", "λ")

String = tuple[str, ...]


class Entry(NamedTuple):
    label: bool
    line: int


@dataclass(frozen=True)
class LabelledStrings:
    """Distinct strings, each with its label and the first line that holds it."""

    path: Path
    entries: dict[String, Entry]
    symbols: frozenset[str]


class _Row(NamedTuple):
    line: int
    cells: list[str]


_Labelled = tuple[int, bool, String]


def read_strings(path: Path, known: Collection[str] = ()) -> LabelledStrings:
    """`known` symbols, from the rules or the training set, settle whether `up` is one symbol or two."""
    text = read_text(path, MAX_BYTES)
    lines = [_Row(number, line.split()) for number, line in enumerate(text.split("\n"), 1)]
    rows = [row for row in lines if row.cells and not row.cells[0].startswith(("#", "//"))]
    first = " ".join(rows[0].cells) if rows else ""
    spreadsheet = path.suffix.lower() in (".csv", ".tsv")
    if not spreadsheet and re.match(r"-?[0-9]+ [0-9]+( |$)", first):
        found = _abbadingo(rows, path)
    elif not spreadsheet and re.match(r"[+-]( |$|\w[^,;]*$)", first):
        found = _split([_stamina(row, path) for row in rows], known, path)
    else:
        found = _split(_csv(text, path), known, path)
    return _collect(found, path)


def _collect(found: Iterator[_Labelled], path: Path) -> LabelledStrings:
    entries: dict[String, Entry] = {}
    symbols: set[str] = set()
    for line, label, string in found:
        if len(string) > MAX_LENGTH:
            raise InputError(f"a string of {len(string):,} symbols; the limit is {MAX_LENGTH:,}", path, line)
        symbols.update(string)
        if len(symbols) > MAX_SYMBOLS:
            raise InputError(f"more than the limit of {MAX_SYMBOLS} different symbols", path, line)
        earlier = entries.setdefault(string, Entry(label, line))
        if earlier.label != label:
            lines = (line, earlier.line) if label else (earlier.line, line)
            cause = "{} is accepted on line {} and rejected on line {}".format(quoted(string), *lines)
            raise InputError(cause, path, line)
    if not entries:
        raise InputError("holds no labelled string", path)
    return LabelledStrings(path, entries, frozenset(symbols))


def quoted(string: String) -> str:
    text = (" " if any(len(symbol) > 1 for symbol in string) else "").join(string)
    return f"the string {text[:60] + '…' * (len(text) > 60)!r}" if string else "the empty string"


def _abbadingo(rows: list[_Row], path: Path) -> Iterator[_Labelled]:
    # `1 0` is the empty string, since no alphabet is empty.
    if len(rows[0].cells) == 2 and rows[0].cells[1] != "0":
        (line, (promised, _)), *rows = rows
        if len(rows) < float(promised):
            cause = (
                f"the file seems cut short: the header promises {promised} strings, but {len(rows)} follow"
            )
            raise InputError(cause, path, line)
    for line, (label, *rest) in rows:
        if label not in ("0", "1"):
            meaning = "marks a string with no label" if label in ("-1", "?") else "is no label"
            raise InputError(f"{label!r} {meaning}; each line must start with 1 or 0", path, line)
        if not rest or not re.fullmatch("[0-9]{1,9}", rest[0]):
            raise InputError("the label must be followed by the string's length", path, line)
        length, symbols = int(rest[0]), rest[1:]
        if len(symbols) < length or (symbols[length:] and not symbols[length].startswith("#")):
            raise InputError(
                f"the length is given as {length}, but {len(symbols)} symbols follow", path, line
            )
        yield line, label == "1", tuple(symbols[:length])


def _stamina(row: _Row, path: Path) -> tuple[int, bool, str]:
    text = " ".join(row.cells)
    if text[0] not in "+-":
        raise InputError("each line must start with + or -, as the first one does", path, row.line)
    if " #" in text:
        cause = "# may start a comment or be a symbol; give the comment its own line, or use a CSV file"
        raise InputError(cause, path, row.line)
    return row.line, text[0] == "+", text[1:].strip()


def _split(rows: list[tuple[int, bool, str]], known: Collection[str], path: Path) -> Iterator[_Labelled]:
    """At spaces if any string has them, and else into characters."""
    strings = [(line, label, () if text in EMPTY else tuple(text.split())) for line, label, text in rows]
    spaced = {symbol for _, _, string in strings if len(string) > 1 for symbol in string}
    words = any(len(symbol) > 1 for symbol in (*spaced, *known))
    for line, label, string in strings:
        if not words and len(string) == 1 and len(string[0]) > 1:
            if spaced:
                cause = f"{string[0]!r} may be one symbol or several; use spaces in every string or in none"
                raise InputError(cause, path, line)
            string = tuple(string[0])
        yield line, label, string


def _csv(text: str, path: Path) -> list[tuple[int, bool, str]]:
    sample = text[:20_000].split("\n")

    def labelled_lines(delimiter: str) -> int:
        cut = (line.lower().split(delimiter) for line in sample if delimiter in line)
        return sum(any(cell.strip(" \"'") in LABELS for cell in cells) for cells in cut)

    rows = _cells(text, max(",;\t", key=labelled_lines), path)
    if not rows:
        return []
    string_at, label_at, body = _by_header(rows, path) or _by_content(rows, path)
    found = []
    for line, cells in body:
        string, label = (cells[at] if at < len(cells) else "" for at in (string_at, label_at))
        if label.lower() not in LABELS:
            cause = f"{label!r} is not a label" if label else "this row has no label"
            raise InputError(f"{cause}; use 1 and 0, + and -, or accept and reject", path, line)
        if re.fullmatch(r"\d([.,]\d+)?E\+\d\d", string, re.IGNORECASE):
            cause = f"a spreadsheet has turned a string into the number {string}; format the column as text"
            raise InputError(cause, path, line)
        found.append((line, LABELS[label.lower()], string))
    if {"0", "-1"} <= {cells[label_at] for _, cells in body}:
        raise InputError("the labels hold both 0 and -1, so one may mean unknown; use only 1 and 0", path)
    return found


def _cells(text: str, delimiter: str, path: Path) -> list[_Row]:
    """The rows that hold anything. `="01"` is how a spreadsheet is told to keep leading zeros."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [
            _Row(reader.line_num, [re.sub(r'^="(.*)"$', r"\1", cell.strip()) for cell in cells])
            for cells in reader
        ]
    except csv.Error as error:
        raise InputError(f"not valid CSV: {error}", path, reader.line_num) from None
    return [row for row in rows if any(row.cells) and (_has_label(row) or not row.cells[0].startswith("#"))]


def _has_label(row: _Row) -> bool:
    return any(cell.lower() in LABELS for cell in row.cells)


def _by_header(rows: list[_Row], path: Path) -> tuple[int, int, list[_Row]] | None:
    """The columns of the strings and of the labels, and the rows below the header."""
    for k, (line, cells) in enumerate(rows[:20]):
        names = [cell.lower() for cell in cells]
        strings, labels = (
            [at for header in headers for at, name in enumerate(names) if name in (header, header + "s")]
            for headers in (STRING_HEADERS, LABEL_HEADERS)
        )
        if strings and labels:
            if names.count(names[strings[0]]) > 1 or names.count(names[labels[0]]) > 1:
                raise InputError("two columns have the same name", path, line)
            body = [row for row in rows[k + 1 :] if row.cells != cells]
            for row in body:
                if any(row.cells[len(cells) :]):
                    raise InputError("this row has more cells than the header", path, row.line)
            return strings[0], labels[0], body
    return None


def _by_content(rows: list[_Row], path: Path) -> tuple[int, int, list[_Row]]:
    """Without a header that we know, the labels' column is the one of two that holds the most labels."""
    first = next((k for k, row in enumerate(rows) if len(row.cells) > 1 and _has_label(row)), None)
    if first is None:
        cause = "not a file of labelled strings: Abbadingo, Stamina, or CSV with a string and a label a row"
        raise InputError(cause, path, rows[0].line)
    body = rows[first:]
    used = sorted({at for row in body for at, cell in enumerate(row.cells) if cell})
    counts = {at: sum("".join(row.cells[at : at + 1]).lower() in LABELS for row in body) for at in used}
    if len(used) != 2 or len(set(counts.values())) == 1:
        cause = "cannot tell which column is which; add a header row that names `string` and `label`"
        raise InputError(cause, path, body[0].line)
    string_at, label_at = sorted(used, key=counts.__getitem__)
    # A row above is a title or a header, unless it is spelled like the strings: then its label is wrong.
    letters = set("".join(cell for row in body for cell in row.cells[string_at : string_at + 1]))
    above = [row for row in rows[:first] if row.cells[string_at:] and set(row.cells[string_at]) <= letters]
    wrong = [row for row in above if row.cells[string_at] and row.cells[string_at] not in STRING_HEADERS]
    return string_at, label_at, wrong + body
