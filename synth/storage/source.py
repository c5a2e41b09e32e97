"""The source of a `network.json`, held to all that the checks assume of a machine, an NFA or patterns."""

from functools import cache
from typing import Any

from synth.model.alphabet import VERDICT, Alphabet
from synth.model.machine import Kind, Machine, Move
from synth.model.network import Network
from synth.model.nfa import Arc, Nfa
from synth.model.patterns import Patterns
from synth.model.solution import Source
from synth.model.words import ANY, Cube, Guard
from synth.model.wordsets import of_guard
from synth.readers.assembly.table import overlap
from synth.storage import fields
from synth.storage.fields import Json, inside, require

TYPES = ("patterns", "nfa", "mealy", "moore", "acceptor")


def source_of(value: Any, name: str, network: Network) -> Source:
    data = fields.record(value, "source")
    with inside("the source"):
        kind = data["type"]
        require(kind in TYPES, f"the type {kind!r} is none of {', '.join(TYPES)}")
        require(network.moore == (kind != "mealy"), f"the type {kind} does not fit the network's moore")
        if kind in ("nfa", "acceptor"):
            require(network.outputs == VERDICT, f"the type {kind} needs one output, with no symbols or names")
        if kind == "patterns":
            return _patterns(data, name, network)
        states = fields.texts(data["states"], "states")
        require(len(set(states)) == len(states), "two states have the same name")
        if kind == "nfa":
            return _nfa(data, name, states, network.inputs)
        return _machine(data, name, kind, states, network)


def _patterns(data: Json, name: str, network: Network) -> Patterns:
    texts = fields.items(data["patterns"], "patterns")
    require(
        all(type(text) is str and max(text, default="") <= "\xff" for text in texts),
        "each pattern must be text with one character for each byte",
    )
    require(
        network.inputs.is_bytes and network.outputs == Alphabet(len(texts)),
        "each pattern needs one plain output, over bytes",
    )
    patterns = Patterns(
        name=name,
        patterns=tuple(text.encode("latin-1") for text in texts),
        search=fields.flag(data["search"], "search"),
        ignore_case=fields.flag(data["ignore_case"], "ignore_case"),
    )
    _ = patterns.trees  # Parsing them names any that is wrong.
    return patterns


def _nfa(data: Json, name: str, states: tuple[str, ...], inputs: Alphabet) -> Nfa:
    symbols = inputs.symbols or ()
    require(
        symbols and inputs == Alphabet(Alphabet.named(symbols).bits, symbols),
        "an NFA reads named symbols, with no codes and no spare bits",
    )

    def state(value: Any) -> int:
        return fields.integer(value, "a state", 0, len(states))

    def arc(value: Any) -> Arc:
        source, word, target = fields.row(value, "an arc", "state", "word", "next state")
        read = None if word is None else fields.integer(word, "a word", 0, len(symbols))
        return Arc(state(source), read, state(target))

    arcs = tuple(map(arc, fields.items(data["arcs"], "arcs")))
    starts, accepting = (frozenset(map(state, fields.items(data[f], f))) for f in ("starts", "accepting"))
    require(starts, "starts must name a state")
    return Nfa(name=name, inputs=inputs, states=states, starts=starts, accepting=accepting, arcs=arcs)


def _machine(data: Json, name: str, kind: Kind, states: tuple[str, ...], network: Network) -> Machine:
    @cache
    def guard_in(text: str) -> Guard:
        cubes = tuple(_cube(part, network.inputs.bits) for part in text.removeprefix("!").split("|"))
        guard = Guard(cubes, text.startswith("!"))
        require(of_guard(guard).satisfiable(), f"the guard {text!r} holds no word")
        return guard

    @cache
    def output_in(text: str) -> Cube:
        cube, outputs = _cube(text, network.outputs.bits), network.outputs
        whole = cube == Cube.exact(cube.value, outputs.bits) and cube.value in outputs.symbol_of
        require(outputs.symbols is None or cube == ANY or whole, f"the output {text!r} is no symbol's word")
        return cube

    def state(value: Any) -> int:
        return fields.integer(value, "a state", 0, len(states))

    def move(value: Any) -> Move:
        guard, target, output = fields.row(value, "a move", "guard", "next state", "output")
        require(type(guard) is type(output) is str, "a move's guard and output must be text")
        return Move(guard_in(guard), None if target is None else state(target), output_in(output))

    rows, table = fields.items(data["moves"], "moves"), []
    require(len(rows) == len(states), "moves must hold a list for each state")
    for state_name, row in zip(states, rows, strict=True):
        with inside(f"state {state_name!r}"):
            table.append(moves := tuple(map(move, fields.items(row, "moves"))))
            require(not overlap(moves), "two moves have guards that overlap")
            require(kind == "mealy" or all(m.output == ANY for m in moves), "a move's output must be all -")
    state_outputs = tuple(map(output_in, fields.texts(data["state_outputs"], "state_outputs")))
    require(len(state_outputs) == len(states) * network.moore, "state_outputs does not fit the states")
    require(kind != "acceptor" or ANY not in state_outputs, "each state must accept (1) or reject (0)")
    machine = Machine(
        name=name,
        kind=kind,
        inputs=network.inputs,
        outputs=network.outputs,
        states=states,
        start=state(data["start"]),
        moves=tuple(table),
        state_outputs=state_outputs,
        sink=None if data["sink"] is None else state(data["sink"]),
    )
    _check_sink(machine)
    return machine


def _check_sink(machine: Machine) -> None:
    if (sink := machine.sink) is not None:
        endings = {(move.target, machine.output(sink, move)) for move in machine.moves[sink]}
        lasting = len(endings) == 1 and endings.pop()[0] == sink
        require(
            lasting and not (machine.kind == "acceptor" and machine.state_outputs[sink].value),
            f"the sink {machine.states[sink]!r} must lead only to itself, with one output, and not accept",
        )


def _cube(text: str, bits: int) -> Cube:
    require(len(text) == bits and not text.strip("01-"), f"{text!r} is not a word of {bits} bits")
    return Cube.parse(text)
