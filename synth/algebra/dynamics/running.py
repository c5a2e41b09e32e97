"""Running the network of a solved model (Eq. 1 and 2), in exact rationals unless it is a sigmoid's."""

import operator
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from synth.algebra.activations import ExactActivation
from synth.algebra.dynamics.layer import Array, Layer
from synth.algebra.model import Block, Model
from synth.algebra.system import Exact, ratio, whole
from synth.algebra.weights import Weights

_STEPS_AT_ONCE = 1024

Vector = tuple[Exact, ...]


class Run(NamedTuple):
    """The output words as `Machine.run` gives them, how many differ from the machine's, and the furthest
    that any latch ever was from its state's code."""

    outputs: list[int]
    wrong: int
    drift: Exact | float


def run(
    model: Model,
    solved: Sequence[tuple[Block, Weights]],
    symbols: Sequence[int],
    gain: Fraction = Fraction(1),
) -> Run:
    """`solved` holds the transition block, then the output block if there is one, with their weights.

    `gain` multiplies a sigmoid's sums.
    """
    table, layers = model.table, [Layer(block, weights) for block, weights in solved]
    states = list(
        accumulate(symbols, lambda state, symbol: table.targets[state][symbol], initial=table.start)
    )
    wanted = [] if table.state_outputs is None else [table.state_outputs[table.start]]
    wanted += (table.outputs[state][symbol] for state, symbol in zip(states, symbols, strict=False))
    # Late units answer under the following symbol; after the last, any will do.
    following = [*symbols, 0] if model.outputs == "late" else [0] * len(states)
    network: _ExactNetwork | _RealNetwork
    if isinstance(model.activation, ExactActivation):
        network = _ExactNetwork(model, layers, model.activation)
    else:
        network = _RealNetwork(model, layers, float(gain))
    outputs, drift = network.run(symbols, states, following)
    if table.state_outputs is not None:
        outputs.insert(0, network.first_output(following[0]))
    return Run(outputs, sum(map(operator.ne, outputs, wanted, strict=True)), drift)


def _word(levels: Sequence[bool]) -> int:
    return sum(level << k for k, level in enumerate(reversed(levels)))


def _sigmoid(sums: Array) -> Array:
    values: Array = 0.5 + 0.5 * np.tanh(0.5 * sums)
    return values


class _Step(NamedTuple):
    latches: Vector
    output: int
    drift: Exact


class _ExactNetwork:
    def __init__(self, model: Model, layers: list[Layer], activation: ExactActivation) -> None:
        self._model, self._layers = model, layers
        self._activate = cache(lambda total, denominator: activation(ratio(total, denominator)))
        self._middle = Fraction(activation.value(0) + activation.value(1), 2)

    def first_output(self, following: int) -> int:
        return self._output(self._model.vectors[self._model.table.start], following)

    def run(self, symbols: Sequence[int], states: list[int], following: list[int]) -> tuple[list[int], Exact]:
        """A step from latches that are exactly a state's code is computed once, since it can never differ."""
        from_codes: dict[tuple[int, int, int], _Step] = {}
        step, outputs = _Step(self._model.vectors[states[0]], 0, 0), []
        furthest: Exact = 0
        for case in zip(states, symbols, following[1:], strict=False):
            if step.drift:
                step = self._step(step.latches, *case)
            elif case in from_codes:
                step = from_codes[case]
            else:
                step = from_codes[case] = self._step(step.latches, *case)
            outputs.append(step.output)
            furthest = max(furthest, step.drift)
        return outputs, furthest

    def _step(self, latches: Vector, state: int, symbol: int, following: int) -> _Step:
        model = self._model
        units = self._through(self._layers[0], (*model.inputs[symbol], *latches))
        latches, code = units[: len(latches)], model.vectors[model.table.targets[state][symbol]]
        gaps: list[Exact] = [y - wanted for y, wanted in zip(latches, code, strict=True) if y != wanted]
        drift = max(max(gaps), -min(gaps)) if gaps else 0
        return _Step(latches, self._output(units, following), drift)

    def _output(self, units: Vector, following: int) -> int:
        model = self._model
        if model.outputs != "state":
            inputs = model.inputs[following] if model.outputs == "late" else ()
            units = self._through(self._layers[1], (*inputs, *units))
        return _word([y > self._middle for y in units[-model.output_bits :]])

    def _through(self, layer: Layer, signals: Vector) -> Vector:
        (numerators,), constant = whole([signals])
        row, denominator = np.array([*numerators, constant], object), layer.denominator(constant)
        return tuple([self._activate(total, denominator) for total in layer.whole_sums(row, row).tolist()])


class _RealNetwork:
    def __init__(self, model: Model, layers: list[Layer], gain: float) -> None:
        self._model, self._layers = model, layers
        self._weights = [gain * layer.real_weights() for layer in layers]
        self._inputs, self._codes = np.array(model.inputs, float), np.array(model.vectors, float)

    def first_output(self, following: int) -> int:
        return self._outputs(self._codes[[self._model.table.start]], [following])[0]

    def run(self, symbols: Sequence[int], states: list[int], following: list[int]) -> tuple[list[int], float]:
        latches, outputs, furthest = self._codes[states[0]], [], 0.0
        for first in range(0, len(symbols), _STEPS_AT_ONCE):
            units = self._walk(latches, symbols[first : first + _STEPS_AT_ONCE])
            after, reached = slice(first + 1, first + 1 + len(units)), units[:, : len(latches)]
            outputs += self._outputs(units, following[after])
            furthest = max(furthest, float(np.abs(reached - self._codes[states[after]]).max()))
            latches = reached[-1]
        return outputs, furthest

    def _walk(self, latches: Array, symbols: Sequence[int]) -> Array:
        """The recurrent units after each symbol."""
        layer, weights, width = self._layers[0], self._weights[0], len(latches)
        signals = np.hstack([self._inputs[list(symbols)], np.ones((len(symbols), width + 1))])
        units = []
        for row in signals:
            row[-width - 1 : -1] = latches
            units.append(_sigmoid(layer.products(row) @ weights))
            latches = units[-1][:width]
        return np.array(units)

    def _outputs(self, units: Array, following: list[int]) -> list[int]:
        model = self._model
        if model.outputs != "state":
            inputs = [self._inputs[following]] if model.outputs == "late" else []
            signals = np.hstack([*inputs, units, np.ones((len(units), 1))])
            units = _sigmoid(self._layers[1].products(signals) @ self._weights[1])
        return list(map(_word, (units[:, -model.output_bits :] > 0.5).tolist()))
