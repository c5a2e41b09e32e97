"""Languages to learn, and samples of them."""

import random
from collections.abc import Callable, Hashable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from slrnn.stages.sources import load
from synth.analysis.minimise import minimise
from synth.learn.machines import machine_from, table_of
from synth.learn.table import Table
from synth.model.alphabet import Alphabet
from synth.model.machine import Machine
from synth.readers.strings import Entry, LabelledStrings, String

Pairs = list[tuple[String, bool]]
"""Strings, each with whether it is accepted."""

LONGEST = 16
SYMBOLS = "0123456789abcdef"


def acceptor(
    name: str,
    symbols: int,
    step: Callable[[Any, int], Hashable],
    accepts: Callable[[Any], Any],
    start: Hashable = 0,
) -> Machine:
    """The minimal machine of the states that `step` reaches from `start`."""
    number, rows = {start: 0}, []
    for state in (queue := [start]):
        following = [step(state, symbol) for symbol in range(symbols)]
        for target in following:
            if target not in number:
                number[target] = len(number)
                queue.append(target)
        rows.append([number[target] for target in following])
    table = Table(np.array(rows), np.array([int(bool(accepts(state))) for state in queue]))
    return minimise(machine_from(table, Alphabet.named(SYMBOLS[:symbols]), name, []))


def tomita(number: int) -> Machine:
    machine = load(f"tomita{number}")
    assert isinstance(machine, Machine)
    table, _ = table_of(machine, machine.inputs)
    # A missing transition is -1, which stands for a state that rejects for good.
    return acceptor(
        machine.name,
        2,
        lambda state, symbol: -1 if state < 0 else int(table.targets[state, symbol]),
        lambda state: state >= 0 and table.verdicts[state],
    )


def random_acceptor(states: int, symbols: int, seed: int) -> Machine:
    """Drawn evenly from the minimal machines of this size."""
    rng = np.random.default_rng([states, symbols, seed])
    while True:
        table = Table(rng.integers(states, size=(states, symbols)), rng.integers(2, size=states))
        if len(table.routes()) == states:
            name = f"random, {states} states, {symbols} symbols"
            machine = minimise(machine_from(table, Alphabet.named(SYMBOLS[:symbols]), name, []))
            if len(machine.states) == states:
                return machine


def others() -> list[Machine]:
    """None of these was used to choose the learner's settings."""

    def window(size: int) -> Callable[[str, int], str]:
        return lambda last, symbol: (last + str(symbol))[-size:]

    def seek(part: str) -> Callable[[str, int], str]:
        return lambda last, symbol: last if last == part else window(len(part))(last, symbol)

    return [
        acceptor("ones are 2 modulo 6", 2, lambda n, s: (n + s) % 6, lambda n: n == 2),
        acceptor("binary multiples of 11", 2, lambda n, s: (2 * n + s) % 11, lambda n: n == 0),
        acceptor("ternary multiples of 5", 3, lambda n, s: (3 * n + s) % 5, lambda n: n == 0),
        acceptor("decimal multiples of 4", 10, lambda n, s: (10 * n + s) % 4, lambda n: n == 0),
        acceptor("two parities, 6 symbols", 6, lambda n, s: n ^ s % 3, lambda n: n == 0),
        acceptor("length is a multiple of 5", 3, lambda n, s: (n + 1) % 5, lambda n: n == 0),
        acceptor("three to six ones", 2, lambda n, s: min(7, n + s), lambda n: 3 <= n <= 6),
        acceptor("ends in 0110", 2, window(4), lambda last: last == "0110", ""),
        acceptor("holds 2101", 3, seek("2101"), lambda last: last == "2101", ""),
        acceptor("no symbol twice running", 5, lambda p, s: -2 if p in (s, -2) else s, lambda p: p > -2, -1),
        acceptor("sorted", 4, lambda p, s: s if 0 <= p <= s else -1, lambda p: p >= 0),
        acceptor("(012)*", 3, lambda p, s: (p + 1) % 3 if p == s else -1, lambda p: p == 0),
        acceptor("a 0 before any f", 16, lambda p, s: p or {0: 1, 15: 2}.get(s, 0), lambda p: p == 1),
        random_acceptor(12, 2, 0),
        random_acceptor(24, 2, 0),
        random_acceptor(8, 4, 0),
    ]


def accepts(machine: Machine, string: String) -> bool:
    state = machine.walk(machine.inputs.word_of[symbol] for symbol in string)[-1]
    return state is not None and bool(machine.state_outputs[state].value)


def labelled(pairs: Pairs) -> LabelledStrings:
    entries = {string: Entry(label, line) for line, (string, label) in enumerate(pairs, 1)}
    return LabelledStrings(Path("sample"), entries, frozenset().union(*entries))


def sample(machine: Machine, count: int, seed: int) -> Pairs:
    """Distinct strings, their lengths drawn evenly from 0 to 16. A smaller count gives the first few."""
    rng, symbols = random.Random(seed), list(machine.inputs.word_of)
    strings: dict[String, None] = {}
    while len(strings) < count:
        strings[tuple(rng.choices(symbols, k=rng.randint(0, LONGEST)))] = None
    return [(string, accepts(machine, string)) for string in strings]


def half_of(machine: Machine, seed: int) -> Machine:
    """A random half of the transitions, rounded down, and only the states that they touch."""
    every = list(machine.transitions())
    chosen = random.Random(seed).sample(every, len(every) // 2)
    kept = sorted({machine.start, *(state for state, _ in chosen), *(move.target or 0 for _, move in chosen)})
    return replace(
        machine,
        states=tuple(machine.states[state] for state in kept),
        start=kept.index(machine.start),
        moves=tuple(
            tuple(move._replace(target=kept.index(move.target or 0)) for at, move in chosen if at == state)
            for state in kept
        ),
        state_outputs=tuple(machine.state_outputs[state] for state in kept),
    )
