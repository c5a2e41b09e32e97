"""Models and their systems, written out for people."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from synth.algebra.activations import HardLimiter, Sigmoid, Stairs
from synth.algebra.model import Block, Model
from synth.algebra.system import Exact
from synth.algebra.weights import Outcome, Weights
from synth.columns import aligned
from synth.phrases import first_few

if TYPE_CHECKING:
    from synth.algebra.dynamics.stability import Stability

_WIDEST, _TALLEST, _LONGEST_NUMBER = 200, 64, 24


class Prose:
    """Without `full`, a table too large for a screen is left out."""

    def __init__(self, model: Model, full: bool) -> None:
        self._model, self._full = model, full
        self._in_gains = isinstance(model.activation, Sigmoid)

    def heading(self, name: str) -> Iterator[str]:
        model, table = self._model, self._model.table
        states = "states after splitting" if model.split else "states"
        yield f"{name}: m = {len(table.symbols)} symbols, n = {len(table.states)} {states}."
        yield f"Neurons: {self._order()}, with {self._activation()}."
        for title, letter, names, codes in (
            ("symbol", "x", table.symbols, model.inputs),
            ("state", "y", table.states, [vector[: len(model.states[0])] for vector in model.vectors]),
        ):
            header = [title, *(f"{letter}{k + 1}" for k in range(len(codes[0])))]
            body = ([name, *map(str, code)] for name, code in zip(names, codes, strict=True))
            yield from self._table(f"{title} codes", header, body)

    def system(self, outcome: Outcome, is_transitions: bool) -> Iterator[str]:
        block, system = outcome.block, outcome.block.system
        title, (a, w, b) = self._title(is_transitions)
        yield f"{title}: {a}·{w} = {b}"
        header = [a, *block.columns, "│", b, *block.units, "│", ""]
        body = (
            [row.label, *map(str, inputs), "│", "", *map(self._sum, sums), "│", row.result]
            for row, inputs, sums in zip(block.rows, system.a, system.b, strict=True)
        )
        yield from self._table(f"{a} and {b}", header, body, left=(0, -1))
        yield f"{a} has {len(block.rows)} rows and {len(block.terms)} columns, and rank {system.rank}."
        if is_transitions:
            yield from self._theorems(block)
        if outcome.solved:
            assert outcome.weights is not None
            yield from self._solution(block, outcome.weights, w)
        else:
            yield from self._conflict(block, a, b)
            yield from self._inequalities(outcome, w)
            if outcome.weights is None:
                yield self._advice(is_transitions)

    def stability(self, found: Stability) -> Iterator[str]:
        gain, radius = f"{float(found.gain):g}", found.radius
        yield f"Stability: the gain C = {gain} holds for strings of any length."
        yield f"While every latch is within {radius} of its state's code, as it is at the start,"
        yield f"each sum has the right sign and a size of at least C·{found.margin} ≥ {found.least_sum}."
        yield f"Since g_s(−{found.least_sum}) ≤ {radius}, the next code is met within {radius} too."

    def _title(self, is_transitions: bool) -> tuple[str, tuple[str, str, str]]:
        form = self._model.outputs
        if form == "state":
            return "Transitions and outputs in one state vector (Eq. 10)", ("A", "W", "B")
        if is_transitions:
            return "Transitions (Eq. 9)", ("A_S", "W_S", "B_S")
        title = "Output layer (Eq. 11 to 13)" if form == "layer" else "Outputs, read one step late"
        return title, ("A_O", "W_O", "B_O")

    def _advice(self, is_transitions: bool) -> str:
        if is_transitions or self._model.table.state_outputs is not None:
            return "With one-hot codes, --order 2 always has a solution."
        return "A Mealy output needs --states split, or --order 2 with --outputs state."

    def _order(self) -> str:
        order = self._model.order
        if order == "powers":
            return "one, on products of powers (Eq. 14)"
        if order == 2 and self._model.local:
            return "second order (Eq. 4)"
        return "first order (Eq. 3) and a bias" if order == 1 else f"all products of up to {order} signals"

    def _activation(self) -> str:
        activation = self._model.activation
        if isinstance(activation, Stairs):
            levels = activation.levels
            return f"a staircase, g(σ) = k/{levels + 1} for the whole k from 1 to {levels} nearest to σ"
        return activation.title + (" and a gain C" if self._in_gains else "")

    def _sum(self, value: Exact) -> str:
        if not self._in_gains or not value:
            return str(value)
        size = "" if abs(value.numerator) == 1 else str(abs(value.numerator))
        return "-" * (value < 0) + f"{size}C" + f"/{value.denominator}" * (value.denominator > 1)

    def _table(
        self, what: str, header: list[str], body: Iterable[list[str]], left: Sequence[int] = (0,)
    ) -> list[str]:
        lines = aligned([header, *(body if self._full else islice(body, _TALLEST + 1))], left)
        if not self._full and (len(lines) > _TALLEST + 1 or len(lines[0]) > _WIDEST):
            return [f"(The table of {what} is too large for a screen; --full prints it.)"]
        return ["", *(f"  {line}" for line in lines), ""]

    def _theorems(self, block: Block) -> Iterator[str]:
        model, table = self._model, self._model.table
        if model.order == 1:
            bound = len(table.symbols) + len(table.states) - 1
            yield f"Theorem 1: no first-order encoding gives a rank above m + n − 1 = {bound}."
        if block.system.rank == len(block.rows):
            yield "Theorem 3: the rank equals the number of transitions, so every B has a solution."
        if model.follows_theorem_2 and model.activation.minsky is not None:
            omega, theta = model.activation.minsky
            sums = ", ".join(self._sum(k * omega + theta) for k in range(3))
            yield f"Theorem 2: ω = {self._sum(omega)} and θ = {self._sum(theta)} give Σ = {{{sums}}}."
            if isinstance(model.activation, HardLimiter):
                epsilon = model.activation.epsilon
                interval = f"({omega + epsilon}, {2 * omega - epsilon}]"
                yield f"Corollary 1: for ε = {epsilon}, ω > 2ε and −θ lies in (ω + ε, 2ω − ε] = {interval}."
        elif model.split and model.order == 1:
            yield "Theorem 2 does not apply: its condition (iii) needs g to reach 0 and 1."

    def _solution(self, block: Block, weights: Weights, w: str) -> Iterator[str]:
        directions = block.system.free_directions()
        if not directions:
            yield "Solvable, in exactly one way."
        else:
            names = block.columns
            free = first_few((names[column] for column in directions), 12)
            yield f"Solvable. Free weights in each unit: {len(directions)} (on {free})."
            yield f"Any multiple of a column after the bar may be added to any column of {w}."
        yield from self._weights(block, weights, w, directions)

    def _weights(
        self, block: Block, weights: Weights, w: str, directions: dict[int, list[Exact]]
    ) -> list[str]:
        shown = (weight for row in weights[:_TALLEST] for weight in row)
        if not self._full and any(len(str(weight)) > _LONGEST_NUMBER for weight in shown):
            return [f"({w} holds long fractions; --full prints it.)"]
        bar = ["│"] if directions else []
        header = [w, *block.units, *bar, *(f"t{k + 1}" for k in range(len(directions)))]
        body = (
            [name, *map(self._sum, row), *bar, *(str(direction[k]) for direction in directions.values())]
            for k, (name, row) in enumerate(zip(block.columns, weights, strict=True))
        )
        return self._table(w, header, body)

    def _conflict(self, block: Block, a: str, b: str) -> Iterator[str]:
        conflict = block.system.conflict()
        assert conflict is not None
        sides = [{row: sign * n for row, n in conflict.times.items() if sign * n > 0} for sign in (1, -1)]
        totals = [sum(n * block.sums[row][conflict.column] for row, n in side.items()) for side in sides]
        yield f"No solution. The rows of {a} satisfy"
        yield f"  {_combination(block, sides[0])} = {_combination(block, sides[1])}"
        yield (
            f"but in column {block.units[conflict.column]} of {b} the left side is {self._sum(totals[0])} "
            f"and the right side {self._sum(totals[1])}."
        )

    def _inequalities(self, outcome: Outcome, w: str) -> Iterator[str]:
        block = outcome.block
        if outcome.weights is not None:
            yield "A hard limiter needs only each sum's sign, though, and these hyperplanes give every sign:"
            yield from self._weights(block, outcome.weights, w, {})
        if outcome.inseparable is not None:
            unit, high, low = outcome.inseparable
            yield f"No other sums help (Farkas): {block.units[unit]} must fire on the left rows alone in"
            yield f"  {_combination(block, high)} = {_combination(block, low)}"


def _combination(block: Block, times: dict[int, int]) -> str:
    return " + ".join(f"{n}·" * (n != 1) + block.rows[row].label for row, n in sorted(times.items())) or "0"
