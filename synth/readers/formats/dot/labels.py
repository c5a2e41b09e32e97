"""What an edge's label says: the symbols that it reads, and its output."""

import re

from synth.errors import InputError
from synth.model.machine import Kind
from synth.readers.assembly.diagram import split_list
from synth.readers.assembly.shorthand import members
from synth.readers.formats.dot.text import HTML_BREAK, decoded, lines_of, plain, without_markup

_NAMES_OF_EMPTY = ("eps", "epsilon", "lambda")
_TEX_EMPTY = (r"\epsilon", r"\varepsilon", r"\lambda")
EMPTY_MOVES = (
    *("", *"εϵɛ𝜀𝜖λΛ", "<eps>", "<epsilon>"),
    *(spelled for name in _NAMES_OF_EMPTY for spelled in (name, name.title(), name.upper())),
    *(spelled for name in _TEX_EMPTY for spelled in (name, f"${name}$")),
)
OTHERWISE = ("else", "otherwise")
EVERY = ("Σ",)

Meaning = tuple[tuple[str, ...], str | None]


def shows_output(label: str) -> bool:
    return "/" in without_markup(label).strip()[1:]


def meanings_of(label: str, kind: Kind, labels: str | None) -> list[Meaning]:
    if label == " ":
        return [((label,), None)]
    # Before the lines are cut, because `\lambda` begins with a line break.
    lines = [label] if label in EMPTY_MOVES else lines_of(label)
    if kind != "mealy":
        if len(lines) > 1 and labels is None:
            raise _in_doubt(label)
        texts = lines if lines and labels == "list" else [" ".join(lines)]
        return [(symbols, None) for text in texts for symbols in _symbols(text, kind, labels)]
    inputs, *output = HTML_BREAK.split(without_markup(label), maxsplit=1)
    if output and "/" not in inputs and not output[0].lstrip().startswith("/"):
        return [((decoded(symbol).strip(),), decoded(output[0]).strip()) for symbol in inputs.split("|")]
    if len(lines) == 2 and "".join(lines).count("/") == 1 and "/" in (lines[0][-1], lines[1][0]):
        lines = ["".join(lines)]
    return [meaning for line in lines or [""] for meaning in _mealy_meanings(line, labels)]


def _mealy_meanings(line: str, labels: str | None) -> list[Meaning]:
    if labels != "whole" and len(transitions := _transitions(line)) > 1:
        if labels != "list":
            raise _in_doubt(line)
        return [meaning for part in transitions for meaning in _mealy_meanings(part, labels)]
    cut = line.find(" / ") + 1 or line.find("/", 1)
    if cut <= 0:
        raise InputError(f"the label {line!r} has no output; a Mealy machine's are written `input / output`")
    return [(symbols, plain(line[cut + 1 :])) for symbols in _symbols(line[:cut], "mealy", labels)]


def _transitions(line: str) -> list[str]:
    """As in `0/0, 1/1`, `0/0; 1/1` or `0/0 1/1`."""
    for parts in (split_list(line), re.split(r"[;|]", line), line.split()):
        if len(parts) > 1 and all("/" in part.strip()[1:] for part in parts):
            return [part.strip() for part in parts]
    return [line]


def _symbols(escaped: str, kind: Kind, labels: str | None) -> list[tuple[str, ...]]:
    text = plain(escaped)
    empty = EMPTY_MOVES if kind == "acceptor" and labels != "whole" else ("",)
    if text in empty:
        return [()]
    if labels == "string":
        return [tuple(text)]
    if labels is None and len(split_list(text)) > 1:
        raise _in_doubt(text)
    return [
        () if symbol in empty else (symbol,) for symbol in (members(text) if labels == "list" else [text])
    ]


def _in_doubt(label: str) -> InputError:
    return InputError(
        f"the label {label!r} may be a list or one symbol; say which with --labels list or --labels whole"
    )
