"""Reads JFLAP's finite automata (versions 4 to 8), and its Mealy and Moore machines (up to 7)."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from synth.errors import InputError
from synth.files import read_bytes
from synth.model.machine import Kind, Machine
from synth.model.nfa import Nfa
from synth.readers import Reading
from synth.readers.assembly.diagram import Diagram, Edge, readings_of, split_list

MAX_BYTES = 64 << 20
KINDS: dict[str, Kind] = {"fa": "acceptor", "fsa": "acceptor", "mealy": "mealy", "moore": "moore"}
LAMBDAS = ("λ", "Λ", "ε", "ϵ")
_RANGE = re.compile(r"\[([!-~])-([!-~])\]")


class _State(NamedTuple):
    id: str
    name: str
    initial: bool
    final: bool
    output: str = ""


class _Transition(NamedTuple):
    source: str
    label: str
    target: str
    output: str = ""


class _Drawing(NamedTuple):
    """What both of JFLAP's schemas hold. Only version 8 lists an alphabet."""

    kind: Kind
    states: list[_State]
    transitions: list[_Transition]
    alphabet: frozenset[str] = frozenset()


def read(path: Path, reading: Reading) -> Machine | Nfa:
    try:
        root = ElementTree.fromstring(read_bytes(path, MAX_BYTES).lstrip(b" \t\r\n"))
    except (ParseError, DefusedXmlException, LookupError, ValueError) as error:
        raise InputError(f"not a JFLAP file, which is plain XML: {error}", path) from None
    try:
        if root.tag != "structure":
            raise InputError(f"not a JFLAP file: it holds <{root.tag}>, not <structure>")
        drawing = _version8(root) if "type" in root.attrib else _classic(root)
        diagram = _diagram(
            drawing, path, reading.labels or _plain_reading(drawing), reading.labels == "whole"
        )
    except InputError as error:
        raise InputError(error.cause, path) from None
    return diagram.build(reading)


def _text(element: Element, tag: str) -> str:
    """A space may be a symbol, so only the layout around text on a line of its own is dropped."""
    text = element.findtext(tag) or ""
    return text.strip() if "\n" in text else text


def _classic(root: Element) -> _Drawing:
    kind = _text(root, "type").strip()
    if kind not in KINDS:
        raise InputError(f"JFLAP's type {kind!r} is no finite state machine; expected fa, mealy or moore")
    body = next(root.iterfind("automaton"), root)
    states = []
    for state in body.iterfind("state"):
        key, marks = state.get("id", "").strip(), {child.tag for child in state}
        name = state.get("name") or f"q{key}"
        states.append(_State(key, name, "initial" in marks, "final" in marks, _text(state, "output")))
    transitions = [
        _Transition(_text(t, "from").strip(), _text(t, "read"), _text(t, "to").strip(), _text(t, "transout"))
        for t in body.iterfind("transition")
    ]
    return _Drawing(KINDS[kind], states, transitions)


def _version8(root: Element) -> _Drawing:
    parts = {part.get("type"): part for part in root.iter("structure")}
    if "fsa" not in parts:
        raise InputError("of JFLAP 8's files only finite automata are read; save other machines from JFLAP 7")

    def members(part: str, tag: str) -> list[Element]:
        return parts[part].findall(tag) if part in parts else []

    initial = {_text(state, "id") for state in members("start_state", "state")}
    final = {_text(state, "id") for state in members("final_states", "state")}
    states = [
        _State(key := _text(state, "id"), _text(state, "name") or f"q{key}", key in initial, key in final)
        for state in members("state_set", "state")
    ]
    transitions = [
        _Transition(_text(t, "from/id"), _text(t, "input"), _text(t, "to/id"))
        for t in members("transition_set", "fsa_trans")
    ]
    alphabet = frozenset(symbol.text for symbol in members("input_alph", "symbol") if symbol.text)
    return _Drawing("acceptor", states, transitions, alphabet)


def _plain_reading(drawing: _Drawing) -> str:
    """JFLAP's own reading, a symbol for each character, unless a label looks meant another way."""
    labels = dict.fromkeys(transition.label for transition in drawing.transitions)
    symbols = drawing.alphabet | {label for label in labels if len(label) == 1}
    for label in labels:
        if len(label) < 2 or _declared(label, drawing.alphabet):
            continue
        if len(split_list(label)) > 1 or _RANGE.fullmatch(label):
            doubt = "may be a list of symbols; say --labels list if so, or else"
        elif re.search(r"[\w)](\*|\s*[+|]\s*[\w(])", label):
            doubt = (
                "looks like a regular expression; if so, give the whole language with --regex, or else say"
            )
        elif (
            drawing.kind == "acceptor" and label.isalnum() and (symbols >= set(label) or len(set(label)) == 1)
        ):
            continue
        else:
            doubt = "may be one symbol's name, though JFLAP reads it as a string; say"
        raise InputError(
            f"the label {label!r} {doubt} --labels whole (one symbol) or --labels string (JFLAP's way)"
        )
    return "string"


def _declared(label: str, alphabet: frozenset[str]) -> tuple[str, ...]:
    """The symbols of a label that is spelled from the file's own alphabet."""
    symbols = (label,) if label in alphabet else tuple(label.split())
    return symbols if alphabet.issuperset(symbols) else ()


def _readings(label: str, labels: str, empty: tuple[str, ...]) -> list[tuple[str, ...]]:
    found: list[tuple[str, ...]] = []
    for symbols in readings_of(label, labels):
        if labels == "list" and (span := _RANGE.fullmatch(symbols[0])) and span[1] <= span[2]:
            found += [(chr(code),) for code in range(ord(span[1]), ord(span[2]) + 1)]
        else:
            found.append(() if "".join(symbols) in empty else symbols)
    return found


def _diagram(drawing: _Drawing, path: Path, labels: str, literal_lambda: bool) -> Diagram:
    uses = Counter(state.name for state in drawing.states)
    names = {key: name if uses[name] == 1 else f"{name} (id {key})" for key, name, *_ in drawing.states}
    if len(set(names.values())) < len(drawing.states):
        raise InputError("two states have the same id")
    empty = ("",) if literal_lambda or drawing.kind != "acceptor" else ("", *LAMBDAS)
    edges = []
    for source, label, target, output in drawing.transitions:
        for key in (source, target):
            if key not in names:
                raise InputError(f"a transition names the state id {key!r}, which no state has")
        declared = _declared(label, drawing.alphabet) if labels == "string" and label not in empty else ()
        for symbols in [declared] if declared else _readings(label, labels, empty):
            edges.append(Edge(names[source], symbols, names[target], output))
    return Diagram(
        path=path,
        kind=drawing.kind,
        states=list(names.values()),
        starts=[names[state.id] for state in drawing.states if state.initial],
        edges=edges,
        accepting={names[state.id] for state in drawing.states if state.final},
        state_outputs={names[state.id]: state.output for state in drawing.states},
        symbols={symbol for symbol in drawing.alphabet if labels == "string" and symbol not in empty},
    )
