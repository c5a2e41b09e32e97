"""slrnn's own format, for machines that people type. docs/formats.md describes it."""

from pathlib import Path
from typing import Any

from synth.errors import InputError
from synth.files import read_text
from synth.model.alphabet import VERDICT, Alphabet
from synth.model.machine import Kind, Machine, Move
from synth.model.nfa import Nfa
from synth.model.words import ANY, MAX_WORD_BITS, Cube
from synth.model.wordsets import guard_for, of_guard, union
from synth.readers import MAX_STATES, Reading, check_size
from synth.readers.assembly.diagram import Diagram, Edge, split_list, with_otherwise
from synth.readers.assembly.shorthand import looks_like_cubes
from synth.readers.assembly.table import Row, moves_of
from synth.readers.toml_text import TomlText

KEYS = ("start", "accept", "inputs", "input_bits", "output_bits", "outputs", "transitions")
OTHERWISE = "*"


class _File(TomlText):
    def name(self, value: Any, *keys: str) -> str:
        if type(value) not in (str, int):
            raise self.error(f"{keys[-1]!r} needs a name in quotes, not {value!r}", *keys)
        return str(value)

    def names(self, value: Any, key: str) -> list[str]:
        return [self.name(item, key) for item in (value if isinstance(value, list) else [value])]

    def table(self, value: Any, *keys: str) -> dict[str, Any]:
        if not isinstance(value, dict):
            hint = "; if it is a setting, move it above the first table" * (
                keys[-1] in KEYS and len(keys) > 1
            )
            raise self.error(f"{keys[-1]!r} must be a table, not {value!r}{hint}", *keys)
        return value


def read(path: Path, reading: Reading) -> Machine | Nfa:
    file = _File(read_text(path), path)
    data = _parse(file)
    rows = file.table(data["transitions"], "transitions")
    edges = [
        _edge(file, state, symbol, value)
        for state, moves in rows.items()
        for symbol, value in file.table(moves, "transitions", state).items()
    ]
    outputs = file.table(data.get("outputs", {}), "outputs")
    diagram = Diagram(
        path=path,
        kind=_kind(file, data, edges),
        states=list(rows),
        starts=[file.name(data["start"], "start")] if "start" in data else [],
        edges=edges,
        accepting=set(file.names(data.get("accept", []), "accept")),
        state_outputs={state: file.name(output, "outputs", state) for state, output in outputs.items()},
        symbols=set(file.names(data.get("inputs", []), "inputs")),
        locate=lambda edge: file.line_of("transitions", edge.source, *edge.symbols),
    )
    _check_names(file, diagram, reading)
    if "input_bits" in data:
        if "inputs" in data:
            raise file.error("give either inputs or input_bits, not both", "inputs")
        return _over_bits(file, data, diagram, reading)
    if "output_bits" in data:
        raise file.error("output_bits needs input_bits too", "output_bits")
    if not diagram.symbols:
        _refuse_shorthand(file, edges)
    if OTHERWISE not in diagram.symbols:
        diagram.edges = with_otherwise(diagram, otherwise=[OTHERWISE])
    return diagram.build(reading)


def _parse(file: _File) -> dict[str, Any]:
    # A quick refusal. Each transition has an equals sign, and a state at most two more.
    check_size(file.path, 0, file.text.count("=") - 2 * MAX_STATES - len(KEYS))
    data: dict[str, Any] = {}
    for key, value in file.parse().items():
        if key.lower() not in KEYS or key.lower() in data:
            raise file.error(f"unknown or repeated key {key!r}; the keys are {', '.join(KEYS)}", key)
        data[key.lower()] = value
    if not data.get("transitions"):
        raise InputError("there is no [transitions] table, or it is empty", file.path, 1)
    return data


def _edge(file: _File, state: str, symbol: str, value: Any) -> Edge:
    keys = "transitions", state, symbol
    if not symbol:
        raise file.error("a transition must read a symbol; for empty moves, use DOT or JFLAP", *keys)
    if not isinstance(value, list):
        return Edge(state, (symbol,), file.name(value, *keys))
    if len(value) != 2:
        raise file.error('a transition is "next state" or ["next state", "output"]', *keys)
    return Edge(state, (symbol,), file.name(value[0], *keys), file.name(value[1], *keys))


def _kind(file: _File, data: dict[str, Any], edges: list[Edge]) -> Kind:
    signs: dict[Kind, bool] = {
        "acceptor": "accept" in data,
        "moore": "outputs" in data,
        "mealy": any(edge.output is not None for edge in edges),
    }
    kinds = [kind for kind, sign in signs.items() if sign]
    if kinds == ["acceptor", "mealy"]:
        edge = next(edge for edge in edges if edge.output is not None)
        cause = "an acceptor's transition names one next state and no output; for choices, use DOT or JFLAP"
        raise file.error(cause, "transitions", edge.source, *edge.symbols)
    if len(kinds) != 1:
        cause = "give exactly one of: an accept list, an [outputs] table, or an output on each transition"
        raise InputError(cause, file.path, file.line_of("accept") or file.line_of("outputs") or 1)
    for edge in edges if kinds == ["mealy"] else ():
        if edge.output is None:
            cause = 'this transition has no output; write ["next state", "output"]'
            raise file.error(cause, "transitions", edge.source, *edge.symbols)
    return kinds[0]


def _check_names(file: _File, diagram: Diagram, reading: Reading) -> None:
    """Every state must have a line in [transitions], so that a misspelt one is caught."""
    if not diagram.starts and reading.start is None:
        raise InputError('no start state; add `start = "…"` above the tables', file.path, 1)
    states = set(diagram.states)
    uses = [
        *((name, ("start",)) for name in (diagram.starts if reading.start is None else [reading.start])),
        *((name, ("accept",)) for name in sorted(diagram.accepting)),
        *((name, ("outputs", name)) for name in diagram.state_outputs),
        *((edge.target, ("transitions", edge.source, *edge.symbols)) for edge in diagram.edges),
    ]
    for name, keys in uses:
        if name not in states:
            raise file.error(
                f"{name!r} is not a state of [transitions]; one with no moves is `{name} = {{}}`", *keys
            )
    if OTHERWISE in states and all(name != OTHERWISE for name, _ in uses):
        cause = '"*" is every other input, but not every state; give each state its own transition'
        raise file.error(cause, "transitions", OTHERWISE)
    for edge in diagram.edges if diagram.symbols else ():
        if edge.symbols[0] not in diagram.symbols and edge.symbols[0] != OTHERWISE:
            raise file.error(
                f"{edge.symbols[0]!r} is not in inputs", "transitions", edge.source, *edge.symbols
            )
    for name in diagram.states if diagram.kind == "moore" else ():
        if name not in diagram.state_outputs:
            raise file.error(f"the state {name!r} has no output", "outputs")


def _refuse_shorthand(file: _File, edges: list[Edge]) -> None:
    """Taken for one symbol each, `"0,1"` or `"1-"` would silently give another machine."""
    sources = {edge.symbols[0]: edge.source for edge in reversed(edges) if edge.symbols != (OTHERWISE,)}
    doubts = {s: "may be a list; if so, give each symbol its own key" for s in sources if split_list(s)[1:]}
    if cube := looks_like_cubes(sources):
        doubts[cube] = f"may be bits with a don't-care; if so, add `input_bits = {len(cube)}`"
    for symbol, doubt in doubts.items():
        cause = f"{symbol!r} {doubt}, or else list it in `inputs`"
        raise file.error(cause, "transitions", sources[symbol], symbol)


def _bit_alphabet(file: _File, data: dict[str, Any], key: str) -> Alphabet:
    names = tuple(file.names(data[key], key)) if isinstance(data[key], list) else None
    bits = data[key] if names is None else len(names)
    if type(bits) is not int or not 1 <= bits <= MAX_WORD_BITS:
        raise file.error(f"{key} must count or name from 1 to {MAX_WORD_BITS} bits", key)
    if names and len(set(names)) < bits:
        raise file.error(f"{key} gives two bits the same name", key)
    return Alphabet(bits, bit_names=names)


def _over_bits(file: _File, data: dict[str, Any], diagram: Diagram, reading: Reading) -> Machine:
    check_size(file.path, len(diagram.states), len(diagram.edges))
    inputs = _bit_alphabet(file, data, "input_bits")
    if diagram.kind == "acceptor":
        if "output_bits" in data:
            raise file.error("an acceptor has no output_bits", "output_bits")
        outputs = VERDICT
    elif "output_bits" in data:
        outputs = _bit_alphabet(file, data, "output_bits")
    else:
        outputs = Alphabet.named(
            diagram.state_outputs.values() or (edge.output or "" for edge in diagram.edges)
        )

    def cube(text: str | None, alphabet: Alphabet, *keys: str) -> Cube:
        if text is None or alphabet.symbols:
            return ANY if text is None else alphabet.cube(text)
        if len(text) != alphabet.bits or text.strip("01-"):
            raise file.error(f"{text!r} must be {alphabet.bits} of 0, 1 and -, in quotes", *keys)
        return Cube.parse(text)

    index = {name: k for k, name in enumerate(diagram.states)}
    rows: list[list[Row]] = [[] for _ in index]
    otherwise = {}
    for source, (guard,), target, output, _ in diagram.edges:
        outcome = index[target], cube(output, outputs, "transitions", source, guard)
        if guard == OTHERWISE:
            otherwise[source] = outcome
        else:
            rows[index[source]].append(Row(cube(guard, inputs, "transitions", source, guard), *outcome, None))
    table = []
    for name, state in index.items():
        try:
            moves = moves_of(rows[state], name, inputs.bits, file.path)
        except InputError as error:
            raise file.error(error.cause, "transitions", name) from None
        rest = ~union(of_guard(move.guard) for move in moves)
        table.append(
            (*moves, Move(guard_for(rest), *otherwise[name]))
            if name in otherwise and rest.satisfiable()
            else moves
        )
    shown = diagram.state_outputs or {name: str(int(name in diagram.accepting)) for name in index}
    return Machine(
        name=file.path.stem,
        kind=diagram.kind,
        inputs=inputs,
        outputs=outputs,
        states=tuple(index),
        start=index[diagram.starts[0] if reading.start is None else reading.start],
        moves=tuple(table),
        state_outputs=tuple(
            cube(shown[name], outputs, "outputs", name) for name in index if diagram.kind != "mealy"
        ),
    )
