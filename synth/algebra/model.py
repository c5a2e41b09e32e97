"""The FS-SLRNN model: a machine, an encoding and a kind of neuron, as systems A·W = B (Section 2.2)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations, product
from typing import NamedTuple

from synth.algebra.activations import Activation
from synth.algebra.design import MAX_COLUMNS, Order, OutputForm
from synth.algebra.system import Exact, LinearSystem, ratio, whole
from synth.algebra.table import Table, check_rows
from synth.errors import InputError

Code = tuple[int, ...]
Monomial = tuple[int, ...]
"""The signals that a neuron input multiplies, by index; none for the bias."""


def binary_code(word: int, bits: int) -> Code:
    """Most significant bit first."""
    return tuple(word >> k & 1 for k in reversed(range(bits)))


class Row(NamedTuple):
    """An equation: on these input and state `signals`, the units give `levels`, which mean `result`."""

    label: str
    signals: tuple[Exact, ...]
    levels: Code
    result: str


@dataclass(frozen=True)
class Block:
    """One system, with what its rows and columns stand for. The first `inputs` signals are inputs.

    `proposal` is a W in closed form; its weights are kept wherever the system leaves a choice.
    """

    rows: list[Row]
    signals: list[str]
    inputs: int
    terms: list[Monomial]
    units: list[str]
    sums: list[list[int]]
    proposal: list[list[int]] | None = None

    @cached_property
    def system(self) -> LinearSystem:
        # Integers multiply far faster than fractions, and the products take few values.
        signals, denominator = whole([row.signals for row in self.rows])
        value = cache(lambda numerator, length: ratio(numerator, denominator**length))
        a = [[value(math.prod(map(row.__getitem__, t)), len(t)) for t in self.terms] for row in signals]
        return LinearSystem(a, self.sums)

    @property
    def columns(self) -> list[str]:
        def power(signal: int, exponent: int) -> str:
            return self.signals[signal] + f"^{exponent}" * (exponent > 1)

        return ["·".join(power(k, term.count(k)) for k in sorted(set(term))) or "1" for term in self.terms]


@dataclass(frozen=True, kw_only=True)
class Model:
    """`states` are codes in levels of the activation. `local` tells that they and `inputs` are one-hot, and
    `split` that the table is a maximally split one under such codes. `output_names` go by output word."""

    table: Table
    inputs: Sequence[Code]
    states: Sequence[Code]
    local: bool
    split: bool
    order: Order
    activation: Activation
    outputs: OutputForm
    output_bits: int
    output_names: dict[int, str]

    @cached_property
    def codes(self) -> list[Code]:
        """What the latches hold in each state: under Eq. 10 that includes a Moore machine's output."""
        if self.outputs != "state" or self.table.state_outputs is None:
            return list(self.states)
        return [
            (*c, *self._output_code(word))
            for c, word in zip(self.states, self.table.state_outputs, strict=True)
        ]

    @cached_property
    def vectors(self) -> list[tuple[Exact, ...]]:
        value = cache(self.activation.value)
        return [tuple(map(value, code)) for code in self.codes]

    def _output_code(self, word: int) -> Code:
        return binary_code(word, self.output_bits)

    @property
    def follows_theorem_2(self) -> bool:
        return self.split and self.order == 1 and self.activation.minsky is not None

    @cached_property
    def transition_block(self) -> Block:
        """A_S·W_S = B_S; or A·W = B (Eq. 10), where the outputs are part of the state vector."""
        table, rows = self.table, []
        for symbol, state in table.transitions():
            target, word = table.targets[state][symbol], table.outputs[state][symbol]
            levels, result = self.states[target], table.states[target]
            if self.outputs == "state":
                levels, result = levels + self._output_code(word), f"{result} / {self.output_names[word]}"
            label = f"δ({table.symbols[symbol]}, {table.states[state]})"
            rows.append(Row(label, (*self.inputs[symbol], *self.vectors[state]), levels, result))
        units = self._state_units + self._output_units * (self.outputs == "state")
        sums = self._inverses(rows)
        proposal = self._theorem_2(sums) if self.follows_theorem_2 else None
        return Block(rows, self._signals, len(self.inputs[0]), self._terms, units, sums, proposal)

    @cached_property
    def output_block(self) -> Block | None:
        """The output layer's system (Eq. 13), or that of recurrent units which answer one step late."""
        if self.outputs == "state":
            return None
        table, arrivals, rows = self.table, self._arrivals(), []
        if self.outputs == "late":
            check_rows(len(table.symbols), len(arrivals), "pairs of a state and an output")
        for (state, word), label in arrivals.items():
            answer = self._output_code(word), self.output_names[word]
            if self.outputs == "layer":
                rows.append(Row(f"η({label})", self.vectors[state], *answer))
            else:
                rows += [
                    Row(f"η({label}) under {name}", (*code, *self.vectors[state]), *answer)
                    for name, code in zip(table.symbols, self.inputs, strict=True)
                ]
        sums = self._inverses(rows)
        if self.outputs == "late":
            return Block(rows, self._signals, len(self.inputs[0]), self._terms, self._output_units, sums)
        terms: list[Monomial] = [(), *((k,) for k in range(len(self.states[0])))]
        if self.order == "powers":
            terms = [(0,) * exponent for exponent in range(len(self.states))]
        return Block(rows, self._state_units, 0, terms, self._output_units, sums)

    def _arrivals(self) -> dict[tuple[int, int], str]:
        """Each state with each output that is due on entering it."""
        table = self.table
        if table.state_outputs is not None:
            return dict(zip(enumerate(table.state_outputs), table.states, strict=True))
        arrivals: dict[tuple[int, int], str] = {}
        for symbol, state in table.transitions():
            key = table.targets[state][symbol], table.outputs[state][symbol]
            arrivals.setdefault(key, f"{table.symbols[symbol]}, {table.states[state]}")
        return arrivals

    def _inverses(self, rows: list[Row]) -> list[list[int]]:
        inverse = cache(self.activation.inverse)
        return [list(map(inverse, row.levels)) for row in rows]

    def _theorem_2(self, sums: list[list[int]]) -> list[list[int]]:
        """Put Eq. 18 in the state units' columns of `sums`, and give the weights of condition (v)."""
        assert self.activation.minsky is not None
        (omega, theta), table = self.activation.minsky, self.table
        symbols, units = len(table.symbols), range(len(self.states[0]))
        # Unit k stands for one transition: the symbol that enters it, from the states that lead to it.
        by_symbol = [{targets[symbol] for targets in table.targets} for symbol in range(symbols)]
        by_state = [set(targets) for targets in table.targets]
        for row, (symbol, state) in zip(sums, table.transitions(), strict=True):
            row[: len(units)] = [
                theta + omega * ((k in by_symbol[symbol]) + (k in by_state[state])) for k in units
            ]
        weights = [
            [theta] * len(units),
            *([omega * (k in fed) for k in units] for fed in by_symbol + by_state),
        ]
        weights += [[]] * (len(self._terms) - len(weights))
        return [row + [0] * (len(sums[0]) - len(row)) for row in weights]

    @property
    def _state_units(self) -> list[str]:
        return [f"y{k + 1}" for k in range(len(self.states[0]))]

    @property
    def _output_units(self) -> list[str]:
        return [f"o{k + 1}" for k in range(self.output_bits)]

    @property
    def _signals(self) -> list[str]:
        latched = (self._state_units + self._output_units)[: len(self.codes[0])]
        return [f"x{k + 1}" for k in range(len(self.inputs[0]))] + latched

    @cached_property
    def _terms(self) -> list[Monomial]:
        inputs, signals = len(self.inputs[0]), len(self._signals)
        if self.order == "powers":
            exponents = product(range(1, len(self.states) + 1), range(1, len(self.inputs) + 1))
            return [(0,) * u + (1,) * v for v, u in exponents]
        bilinear = self.order == 2 and self.local
        lengths = range(min(self.order, signals) + 1)
        count = inputs * (signals - inputs) if bilinear else sum(math.comb(signals, k) for k in lengths)
        if count > MAX_COLUMNS:
            raise InputError(
                f"each neuron would have {count:,} inputs, and exact algebra stops at {MAX_COLUMNS:,}; "
                "try a lower --order or shorter codes"
            )
        if bilinear:
            return list(product(range(inputs), range(inputs, signals)))
        return [term for length in lengths for term in combinations(range(signals), length)]
