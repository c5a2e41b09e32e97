"""States joined by edges with named symbols, as DOT, JFLAP and TOML files draw them."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from synth.errors import InputError
from synth.model.alphabet import VERDICT, Alphabet
from synth.model.machine import Kind, Machine, Move
from synth.model.nfa import Arc, Nfa
from synth.model.words import ANY, Cube, Guard
from synth.phrases import first_few
from synth.readers import Reading, check_size


class Edge(NamedTuple):
    """Reads `symbols` one after another; with none, it is an empty move."""

    source: str
    symbols: tuple[str, ...]
    target: str
    output: str | None = None
    line: int | None = None


Locate = Callable[[Edge], int | None]


def split_list(label: str, separator: str = ",") -> list[str]:
    """At each separator outside brackets, so that `ACK(V,V,0)` stays one symbol."""
    parts, depth, start = [], 0, 0
    for mark in re.finditer(rf"[{re.escape(separator)}()\[\]{{}}]", label):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if mark[0] == separator and depth <= 0:
            parts.append(label[start : mark.start()].strip())
            start = mark.end()
    parts.append(label[start:].strip())
    return parts if all(parts) else [label]


def readings_of(label: str, labels: str) -> list[tuple[str, ...]]:
    """The strings of symbols that a label stands for under `--labels`."""
    if labels == "string":
        return [tuple(label)]
    return [(part,) for part in split_list(label)] if labels == "list" else [(label,)]


@dataclass(kw_only=True)
class Diagram:
    """`symbols` may add symbols that no edge reads. `locate` finds the line of an edge that has none."""

    path: Path
    kind: Kind
    states: list[str]
    starts: list[str]
    edges: list[Edge]
    accepting: set[str] = field(default_factory=set)
    state_outputs: dict[str, str] = field(default_factory=dict)
    symbols: set[str] = field(default_factory=set)
    locate: Locate = lambda edge: None

    def build(self, reading: Reading) -> Machine | Nfa:
        """A Machine; or an Nfa, for an acceptor that is not deterministic."""
        check_size(self.path, len(self.states), len(self.edges))
        index = {name: k for k, name in enumerate(self.states)}
        starts = self._starts(index, reading)
        inputs = Alphabet.named(self.symbols.union(*{edge.symbols for edge in self.edges}))
        if not inputs.symbols:
            raise InputError("no transition reads a symbol", self.path)
        if self.kind == "acceptor":
            return self._acceptor(index, starts, inputs)
        if len(starts) > 1:
            raise InputError(f"{len(starts)} start states; choose one with --start STATE", self.path)
        return self._transducer(index, starts[0], inputs)

    def _starts(self, index: dict[str, int], reading: Reading) -> list[int]:
        names = list(dict.fromkeys(self.starts)) if reading.start is None else [reading.start]
        if not names:
            raise InputError("no start state; mark one in the file, or name it with --start STATE", self.path)
        for name in names:
            if name not in index:
                known = first_few(map(repr, self.states), 8)
                raise InputError(
                    f"the start state {name!r} is not a state of the machine ({known})", self.path
                )
        return [index[name] for name in names]

    def _line(self, edge: Edge) -> int | None:
        return edge.line or self.locate(edge)

    def _acceptor(self, index: dict[str, int], starts: list[int], inputs: Alphabet) -> Machine | Nfa:
        arcs: dict[Arc, None] = {}
        inside: dict[tuple[int, str], int] = {}
        for source, symbols, target, _, _ in self.edges:
            at = index[source]
            for k, symbol in enumerate(symbols[:-1], 1):
                # Inside a string, in a state that edges with the same beginning share.
                if (at, symbol) not in inside:
                    name = f"{source} after {''.join(symbols[:k]) if k <= 32 else f'{k} symbols'}"
                    while name in index:
                        name += f" ({len(index)})"
                    inside[at, symbol] = index[name] = len(index)
                    check_size(self.path, len(index), 0)
                arcs[Arc(at, inputs.word_of[symbol], at := inside[at, symbol])] = None
            arcs[Arc(at, inputs.word_of[symbols[-1]] if symbols else None, index[target])] = None
        accepting = frozenset(index[name] for name in self.accepting)
        name, states = self.path.stem, tuple(index)
        choices = {(source, word) for source, word, _ in arcs if word is not None}
        if len(starts) > 1 or len(choices) < len(arcs):
            return Nfa(
                name=name,
                inputs=inputs,
                states=states,
                starts=frozenset(starts),
                accepting=accepting,
                arcs=tuple(arcs),
            )
        guards = _guards(inputs)
        table: list[dict[int, Move]] = [{} for _ in states]
        for source_state, word, target_state in arcs:
            assert word is not None
            table[source_state][word] = Move(guards[word], target_state)
        return Machine(
            name=name,
            kind="acceptor",
            inputs=inputs,
            outputs=VERDICT,
            states=states,
            start=starts[0],
            moves=_by_symbol(table),
            state_outputs=tuple(Cube(1, int(state in accepting)) for state in range(len(states))),
        )

    def _transducer(self, index: dict[str, int], start: int, inputs: Alphabet) -> Machine:
        moore = self.kind == "moore"
        for name in self.states if moore else ():
            if name not in self.state_outputs:
                raise InputError(f"the state {name!r} has no output", self.path)
        outputs = Alphabet.named(
            self.state_outputs.values() if moore else (e.output or "" for e in self.edges)
        )
        guards, cubes = _guards(inputs), {symbol: outputs.cube(symbol) for symbol in outputs.word_of}
        table: list[dict[int, Move]] = [{} for _ in index]
        for edge in self.edges:
            if len(edge.symbols) != 1:
                cause = f"the transition from {edge.source!r} to {edge.target!r} must read exactly one symbol"
                raise InputError(f"{cause}, because the machine has outputs", self.path, self._line(edge))
            word = inputs.word_of[edge.symbols[0]]
            move = Move(guards[word], index[edge.target], ANY if moore else cubes[edge.output or ""])
            if table[index[edge.source]].setdefault(word, move) != move:
                cause = f"the state {edge.source!r} has two moves for the input {edge.symbols[0]!r}"
                raise InputError(f"{cause}; a machine with outputs needs one", self.path, self._line(edge))
        return Machine(
            name=self.path.stem,
            kind=self.kind,
            inputs=inputs,
            outputs=outputs,
            states=tuple(index),
            start=start,
            moves=_by_symbol(table),
            state_outputs=tuple(cubes[self.state_outputs[name]] for name in index if moore),
        )


def with_otherwise(
    diagram: Diagram, *, otherwise: Collection[str], every: Collection[str] = ()
) -> list[Edge]:
    """The edges, where one labelled from `otherwise` reads the symbols that no other of its state reads."""
    wild = {(word,) for word in (*otherwise, *every)}
    named = [edge for edge in diagram.edges if edge.symbols not in wild]
    others = [edge for edge in diagram.edges if edge.symbols in wild]
    if not others:
        return named
    symbols = sorted(diagram.symbols.union(*{edge.symbols for edge in named}))
    check_size(diagram.path, len(diagram.states), len(others) * len(symbols))
    taken = {(edge.source, edge.symbols) for edge in named}
    return named + [
        edge._replace(symbols=(symbol,))
        for edge in others
        for symbol in symbols
        if edge.symbols[0] in every or (edge.source, (symbol,)) not in taken
    ]


def _guards(inputs: Alphabet) -> list[Guard]:
    return [Guard((inputs.cube(symbol),)) for symbol in inputs.word_of]


def _by_symbol(table: list[dict[int, Move]]) -> tuple[tuple[Move, ...], ...]:
    return tuple(tuple([moves[word] for word in sorted(moves)]) for moves in table)
