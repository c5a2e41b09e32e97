"""A machine or an NFA as the page walks and draws it."""

import unicodedata
from collections import defaultdict
from typing import Any, NamedTuple

from slrnn.report.layout import Size, lay_out
from synth.export.dot import guard_labels
from synth.model.alphabet import Alphabet
from synth.model.machine import Machine
from synth.model.nfa import Nfa
from synth.model.words import Cube, Guard
from synth.model.wordsets import lowest_word, of_guard

MAX_DRAWN_STATES = 32
MAX_DRAWN_EDGES = 80
LABEL_LINES = 3
LABEL_COLUMNS = 28
OUTPUT_COLUMNS = 11
# The sizes of the monospaced text in style.css, in pixels.
COLUMN_WIDTH = 7.3
LINE_HEIGHT = 14


class _Arrow(NamedTuple):
    """An empty move has no guard, and an open one no target."""

    guard: Guard | None
    target: int | None
    output: str | None


def diagram(source: Machine | Nfa) -> dict[str, Any]:
    arrows = _arrows(source)
    guards = list(dict.fromkeys(arrow.guard for row in arrows for arrow in row))
    outputs = list(dict.fromkeys(arrow.output for row in arrows for arrow in row))
    guard_index = {guard: k for k, guard in enumerate(guards)}
    output_index = {output: k for k, output in enumerate(outputs)}
    labels = {guard: _label(guard, source.inputs) for guard in guards}
    states = [_state(source, state, row, labels) for state, row in enumerate(arrows)]
    for state, row in zip(states, arrows, strict=True):
        state["moves"] = [[guard_index[guard], target, output_index[out]] for guard, target, out in row]
    starts = sorted(source.starts) if isinstance(source, Nfa) else [source.start]
    sink = source.sink if isinstance(source, Machine) and source.sink != source.start else None
    return {
        "nondeterministic": isinstance(source, Nfa),
        "states": states,
        "starts": starts,
        "sink": sink,
        "guards": [_guard(guard) | {"label": labels[guard]} for guard in guards],
        "outputs": outputs,
        **_picture(states, starts, sink),
    }


def _arrows(source: Machine | Nfa) -> list[list[_Arrow]]:
    if isinstance(source, Machine):
        outputs = {move.output for _, move in source.transitions()}
        shown = {output: None if source.moore else source.outputs.show(output) for output in outputs}
        return [[_Arrow(guard, target, shown[out]) for guard, target, out in row] for row in source.moves]
    arrows: list[list[_Arrow]] = [[] for _ in source.states]
    for state, word, target in source.arcs:
        guard = None if word is None else Guard((Cube.exact(word, source.inputs.bits),))
        arrows[state].append(_Arrow(guard, target, None))
    return arrows


def _label(guard: Guard | None, inputs: Alphabet) -> str:
    if guard is None:
        return "ε"
    return ", ".join(text for text, _ in guard_labels(guard, inputs, drawing=True)) or "no symbol"


def _guard(guard: Guard | None) -> dict[str, Any]:
    if guard is None:
        return {"cubes": [], "negated": False, "word": None}
    cubes = [[str(care), str(value)] for care, value in guard.cubes]
    return {"cubes": cubes, "negated": guard.negated, "word": str(lowest_word(of_guard(guard)))}


def _state(
    source: Machine | Nfa, state: int, arrows: list[_Arrow], labels: dict[Guard | None, str]
) -> dict[str, Any]:
    lines = [source.states[state]]
    if isinstance(source, Nfa):
        accepts = state in source.accepting
    else:
        accepts = source.kind == "acceptor" and bool(source.state_outputs[state].value)
        lines += [source.outputs.show(source.state_outputs[state])] if source.kind == "moore" else []
    grouped: dict[int, dict[str | None, list[str]]] = defaultdict(lambda: defaultdict(list))
    # The first bits of a wide output would say nothing, and crowd out the input.
    with_output = source.outputs.symbols is not None or source.outputs.bits <= OUTPUT_COLUMNS
    for guard, target, output in arrows:
        if target is not None:
            grouped[target][output if with_output else None].append(labels[guard])
    lines = [_clipped(line, LABEL_COLUMNS) for line in lines]
    width, height = _size(lines)
    return {
        "name": source.states[state],
        "lines": lines,
        "size": (max(width + 24, 38), height + 24),
        "accepts": accepts,
        "edges": [(target, _edge_lines(by_output)) for target, by_output in grouped.items()],
    }


def _edge_lines(by_output: dict[str | None, list[str]]) -> list[str]:
    lines = []
    for output, inputs in list(by_output.items())[:LABEL_LINES]:
        left = ", ".join(inputs[:LABEL_COLUMNS])
        room = max(OUTPUT_COLUMNS, LABEL_COLUMNS - 3 - len(left))
        right = "" if output is None else f" / {_clipped(output, room)}"
        lines.append(_clipped(left, LABEL_COLUMNS - len(right)) + right)
    if len(by_output) > LABEL_LINES:
        lines[-1] = f"and {len(by_output) - LABEL_LINES + 1} more"
    return lines


def _clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def _size(lines: list[str]) -> Size:
    columns = max(sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in line) for line in lines)
    return round(COLUMN_WIDTH * columns), LINE_HEIGHT * len(lines)


def _picture(states: list[dict[str, Any]], starts: list[int], sink: int | None) -> dict[str, Any]:
    """The layout of the whole diagram, less the added sink; or else why there is none."""
    nodes = {k: state["size"] for k, state in enumerate(states) if k != sink}
    edges = {(k, target): lines for k in nodes for target, lines in states[k]["edges"] if target != sink}
    if len(nodes) > MAX_DRAWN_STATES or len(edges) > MAX_DRAWN_EDGES:
        return {
            "undrawn": f"With {len(nodes):,} states and {len(edges):,} edges, only the neighbourhood is "
            f"drawn; a whole diagram has at most {MAX_DRAWN_STATES} and {MAX_DRAWN_EDGES}."
        }
    layout = lay_out(nodes, {pair: _size(lines) for pair, lines in edges.items()}, starts)
    if layout is None:
        return {"undrawn": "Graphviz found no layout in time, so only the neighbourhood is drawn."}
    return {"layout": layout}
