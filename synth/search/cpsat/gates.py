"""Threshold gates whose weights are CP-SAT variables, and the network that a solution makes of them."""

from collections.abc import Sequence
from typing import NamedTuple

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar, LinearExpr

from synth.construct.decoder import Decoder
from synth.model.machine import Machine
from synth.model.network import Latch, Network, Term, Unit
from synth.model.words import set_bits
from synth.search.grid import Grid


class Gate(NamedTuple):
    """The first input class has no weight: it is part of the bias."""

    bias: IntVar
    inputs: list[IntVar]
    latches: list[IntVar]
    neurons: list[IntVar]

    def sum(self, code: int, column: int) -> LinearExpr:
        """Without the share of `neurons`."""
        line = [self.inputs[column - 1]] if column and self.inputs else []
        return LinearExpr.sum([self.bias, *(self.latches[k] for k in set_bits(code)), *line])


def new_gate(
    model: CpModel, inputs: int, latches: int, neurons: int, largest: int, largest_input: int | None = None
) -> Gate:
    """With so many weights of each kind. By default an input's may outweigh all the others."""
    reach = (latches + neurons) * largest + 1
    largest_input = largest_input or 2 * reach

    def weights(count: int, most: int) -> list[IntVar]:
        return [model.new_int_var(-most, most, "") for _ in range(count)]

    bias = weights(1, reach + largest_input)[0]
    return Gate(bias, weights(inputs, largest_input), weights(latches, largest), weights(neurons, largest))


def sizes_of(model: CpModel, gates: list[Gate]) -> list[tuple[IntVar, IntVar]]:
    """Each weight but the biases, with a variable for its absolute value."""
    pairs = []
    for gate in gates:
        for weight in [*gate.inputs, *gate.latches, *gate.neurons]:
            pairs.append((weight, model.new_int_var(0, max(weight.proto.domain), "")))
            model.add_abs_equality(pairs[-1][1], weight)
    return pairs


def network_of(
    machine: Machine,
    grid: Grid,
    solver: CpSolver,
    neurons: list[Gate],
    outputs: list[Gate],
    start: Sequence[bool],
) -> Network:
    decoder = Decoder(machine)

    def unit(name: str, gate: Gate) -> Unit:
        lines = zip(map(solver.value, gate.inputs), grid.columns[1:], strict=False)
        terms: list[Term] = [(weight, decoder.factors(words)) for weight, words in lines if weight]
        for letter, weights in (("s", gate.latches), ("y", gate.neurons)):
            terms += [(w, (f"{letter}{k}",)) for k, w in enumerate(map(solver.value, weights)) if w]
        return Unit(name, solver.value(gate.bias), tuple(terms))

    recurrent = [unit(f"y{k}", gate) for k, gate in enumerate(neurons)]
    layer = [unit(f"o{k}", gate) for k, gate in enumerate(outputs)]
    return Network(
        inputs=machine.inputs,
        outputs=machine.outputs,
        moore=machine.moore,
        latches=tuple(Latch(f"s{k}", int(high), f"y{k}") for k, high in enumerate(start)),
        units=(*decoder.units, *recurrent, *layer),
        output_units=tuple(unit.name for unit in layer),
    )
