"""DOT in the Automata Wiki's dialect, which AALpy and AutomataLib read a line at a time."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from synth.model.alphabet import Alphabet, byte_class
from synth.model.machine import Machine
from synth.model.nfa import Nfa
from synth.model.words import Guard
from synth.model.wordsets import cubes_of
from synth.readers.formats.dot import EMPTY_MOVES

MAX_LISTED_BITS = 8
"""Up to this width, each input word has an edge of its own."""
MAX_DRAWN_CUBES = 4

_PLAIN_ID = re.compile(
    r"(?!(?i:node|edge|(di|sub)?graph|strict)$|.*(label|doublecircle|__start))[A-Za-z_]\w*"
)


class _Edge(NamedTuple):
    """`shown` is for people and `exact` for our reader; an empty move has no `exact`."""

    source: int
    target: int
    shown: str
    exact: str | None
    output: str | None = None


def to_dot(machine: Machine | Nfa, *, drawing: bool = False) -> str:
    """A file that reads back as the same machine; or a `drawing`, with one edge between two states."""
    plain = all(_PLAIN_ID.fullmatch(name) and name.isascii() for name in machine.states)
    ids = machine.states if plain else [f"s{state}" for state in range(len(machine.states))]
    if isinstance(machine, Nfa):
        kind, starts, edges = "acceptor", sorted(machine.starts), list(_arcs(machine))
    else:
        kind, starts, edges = machine.kind, [machine.start], list(_moves(machine, drawing))
    sink = machine.sink if isinstance(machine, Machine) and machine.sink != machine.start else None
    hidden = sink if drawing or all(edge.source == sink for edge in edges if edge.target == sink) else None
    edges = [edge for edge in edges if edge.target != hidden]

    lines = ["digraph machine {", "rankdir=LR;", f"kind={kind};", *_widths(machine)]
    lines += [f"{ids[state]} [{_node(machine, state)}];" for state in range(len(ids)) if state != hidden]
    for source, target, attributes in _joined(edges) if drawing else map(_separate, edges):
        lines.append(f"{ids[source]} -> {ids[target]} [{attributes}];")
    lines += ['__start0 [label="", shape=none];', *(f"__start0 -> {ids[start]};" for start in starts), "}"]
    return "\n".join(lines) + "\n"


def _widths(machine: Machine | Nfa) -> Iterator[str]:
    """Tells our reader which labels are bits and not names."""
    if machine.inputs.symbols is None:
        yield f"input_bits={'bytes' if machine.inputs.is_bytes else machine.inputs.bits};"
    if isinstance(machine, Machine) and machine.kind != "acceptor" and machine.outputs.symbols is None:
        yield f"output_bits={machine.outputs.bits};"


def _node(machine: Machine | Nfa, state: int) -> str:
    name = _shown(machine.states[state], also=r"[|/{}>]|d(?=oublecircle)") or " "
    if isinstance(machine, Nfa):
        accepts = state in machine.accepting
    elif machine.kind == "moore":
        output = machine.outputs.show(machine.state_outputs[state])
        exact = "" if _is_plain(output) else f", output={_exact(output)}"
        return f'label="{name}|{_shown(output, also=">")}", shape=box, style=rounded{exact}'
    else:
        accepts = machine.kind == "acceptor" and bool(machine.state_outputs[state].value)
    return f'label="{name}", shape={"doublecircle" if accepts else "circle"}'


def _arcs(nfa: Nfa) -> Iterator[_Edge]:
    for source, word, target in nfa.arcs:
        symbol = None if word is None else nfa.inputs.show(word)
        yield _Edge(source, target, symbol or "ε", symbol)


def _moves(machine: Machine, drawing: bool) -> Iterator[_Edge]:
    labels: dict[Guard, list[tuple[str, str]]] = {}
    for state, (guard, target, output) in machine.transitions():
        if guard not in labels:
            labels[guard] = guard_labels(guard, machine.inputs, drawing)
        if target is not None:
            shown = None if machine.moore else machine.outputs.show(output)
            yield from (_Edge(state, target, *label, shown) for label in labels[guard])


def guard_labels(guard: Guard, inputs: Alphabet, drawing: bool) -> list[tuple[str, str]]:
    """The edges that a guard becomes, each as shown and as read back."""
    if inputs.symbols is not None:
        only = len(guard.cubes) == 1 and not guard.negated and guard.cubes[0].care.bit_count() == inputs.bits
        words = [guard.cubes[0].value] if only else [word for word in inputs.symbol_of if guard.holds(word)]
        return [(inputs.symbol_of[word],) * 2 for word in words if word in inputs.symbol_of]
    if inputs.bits <= MAX_LISTED_BITS and not inputs.is_bytes and not drawing:
        return [(inputs.show(word),) * 2 for word in range(1 << inputs.bits) if guard.holds(word)]
    if drawing and guard.negated and not inputs.is_bytes:
        return [("otherwise", "")]
    texts = [cube.text(inputs.bits) for cube in cubes_of(guard)]
    if inputs.is_bytes:
        return [(byte_class(guard), "|".join(texts))]
    if drawing and len(texts) > MAX_DRAWN_CUBES:
        texts[MAX_DRAWN_CUBES - 1 :] = ["…"]
    return [(text, text) for text in texts]


def _separate(edge: _Edge) -> tuple[int, int, str]:
    mealy = edge.output is not None
    label = _shown(edge.shown, also="/" * mealy) + (f"/{_shown(edge.output or '')}" if mealy else "")
    attributes = f'label="{label}"'
    # Only where the label could be misread, so that editing a plain label changes the machine.
    texts = [edge.shown] if edge.output is None else [edge.shown, edge.output]
    if edge.exact is not None and not (edge.shown == edge.exact and all(map(_is_plain, texts))):
        attributes += f", input={_exact(edge.exact)}"
        attributes += f", output={_exact(edge.output)}" if edge.output else ""
    return edge.source, edge.target, attributes


def _joined(edges: Iterable[_Edge]) -> Iterator[tuple[int, int, str]]:
    symbols: dict[tuple[int, int], dict[str | None, list[str]]] = defaultdict(lambda: defaultdict(list))
    for edge in edges:
        symbols[edge.source, edge.target][edge.output].append(edge.shown)
    for (source, target), by_output in symbols.items():
        lines = (", ".join(shown) + ("" if out is None else f" / {out}") for out, shown in by_output.items())
        yield source, target, 'label="' + "\\n".join(map(_shown, lines)) + '"'


def _is_plain(text: str) -> bool:
    return bool(re.fullmatch(r"[\w.+-]+", text)) and text not in EMPTY_MOVES and text == _shown(text)


def _shown(text: str, also: str = "") -> str:
    """Graphviz draws entities as their characters. `also` matches more that a reader would trip on."""
    return re.sub(r'["\\\x00-\x1f]|&(?=#?\w+;)|_(?=_start0)' + f"|{also}" * bool(also), _entity, text)


def _exact(text: str) -> str:
    return '"' + re.sub(r'["\\\n\r&>]|_(?=_start0)', _entity, text) + '"'


def _entity(match: re.Match[str]) -> str:
    return f"&#{ord(match[0])};"
