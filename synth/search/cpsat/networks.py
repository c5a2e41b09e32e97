"""Every first-order, single-layer network of a given size, as one CP-SAT model.

Each latch content may be labelled with a state, so a state may have any number of codes. The neurons'
answers must lead from each labelled content to one labelled with the next state.
"""

from itertools import combinations, pairwise, product
from math import isqrt

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar, LinearExprT, LiteralT

from synth.model.machine import Machine
from synth.model.network import Network
from synth.model.words import Cube
from synth.search.cpsat.gates import Gate, network_of, new_gate, sizes_of
from synth.search.grid import Grid

_COMPARED_COLUMNS = 16
"""So many input classes get implied clauses for each pair; those of all would grow with the square."""


def sufficient_weight(signals: int) -> int:
    """No threshold gate on so many signals needs a larger weight, whatever its threshold for each input.

    The weights only have to give w·(p − q) ≥ 1 for pairs of 0/1 points. By Cramer's rule some integer
    solution consists of determinants of matrices of 0 and ±1, which Hadamard's inequality bounds.
    """
    return isqrt(signals**signals)


def clause_count(machine: Machine, grid: Grid, latches: int) -> int:
    """About how large the model is: the transitions' share, then the output layer's."""
    entries = len(grid.cells) + len(grid.columns) * latches
    read = len(grid.states) if machine.moore else entries + len(grid.columns) * latches
    return (entries << 2 * latches) + (machine.outputs.bits * read << latches)


class Networks:
    """The networks with so many `latches`, and with weights of at most `largest` if that is given."""

    def __init__(self, machine: Machine, grid: Grid, latches: int, largest: int | None = None) -> None:
        self.model = CpModel()
        self._machine, self._grid, self._size, self._largest = machine, grid, latches, largest
        self._codes, self._columns = range(1 << latches), range(len(grid.columns))
        self._stands = [{state: self._flag() for state in grid.states} for _ in self._codes]
        for labels in self._stands:
            self.model.add_at_most_one(labels.values())
        for state in grid.states:
            self.model.add_bool_or(labels[state] for labels in self._stands)
        # Complementing a latch changes no weight's size, so the start may as well be all low.
        self.model.add_bool_or([self._stands[0][machine.start]])

        self._neurons = [self._gate(reads_inputs=True) for _ in range(latches)]
        self._fires = [self._truth_table(gate, self._columns) for gate in self._neurons]
        self._follow_transitions()
        self._order_latches()
        output = self._moore_output if machine.moore else self._mealy_output
        self._outputs = [output(bit) for bit in range(machine.outputs.bits)]

    def minimise_weights(self, hint: CpSolver) -> None:
        """Ask for the least sum of the weights' sizes, starting from a solution of this model."""
        for index, value in enumerate(hint.response_proto.solution):
            self.model.add_hint(self.model.get_int_var_from_proto_index(index), value)
        sizes = sizes_of(self.model, self._neurons + self._outputs)
        for weight, size in sizes:
            self.model.add_hint(size, abs(hint.value(weight)))
        self.model.minimize(sum(size for _, size in sizes))

    def network(self, solver: CpSolver) -> Network:
        return network_of(
            self._machine, self._grid, solver, self._neurons, self._outputs, [False] * self._size
        )

    def _flag(self) -> IntVar:
        return self.model.new_bool_var("")

    def _gate(self, reads_inputs: bool, reads_neurons: bool = False) -> Gate:
        inputs, neurons = len(self._columns[1:]) * reads_inputs, self._size * reads_neurons
        bound = self._largest or sufficient_weight(self._size + neurons)
        return new_gate(self.model, inputs, self._size, neurons, bound, self._largest)

    def _limit(self, total: LinearExprT) -> IntVar:
        """The hard limiter."""
        fires = self._flag()
        self.model.add(total >= 0).only_enforce_if(fires)
        self.model.add(total < 0).only_enforce_if(~fires)
        return fires

    def _truth_table(self, gate: Gate, columns: range) -> dict[tuple[int, int], IntVar]:
        table = {(code, a): self._limit(gate.sum(code, a)) for code in self._codes for a in columns}
        # Implied by the sums, but as clauses these refute most labellings without any arithmetic.
        for k, weight in enumerate(gate.latches):
            pairs = [(table[c, a], table[c | 1 << k, a]) for c, a in table if not c >> k & 1]
            self._monotone(weight, pairs)
        for j, k in combinations(range(self._size), 2):
            both = 1 << j | 1 << k
            pairs = [(table[c, a], table[c ^ both, a]) for c, a in table if c & both == 1 << j]
            self._monotone(gate.latches[k] - gate.latches[j], pairs)
        for a, b in combinations(columns[:_COMPARED_COLUMNS], 2):
            self._monotone(gate.sum(0, b) - gate.sum(0, a), [(table[c, a], table[c, b]) for c in self._codes])
        return table

    def _monotone(self, difference: LinearExprT, pairs: list[tuple[IntVar, IntVar]]) -> None:
        """In each pair, the second sum is the first plus `difference`."""
        rising = self._limit(difference)
        for before, after in pairs:
            self.model.add_bool_or([~rising, ~before, after])
            self.model.add_bool_or([rising, before, ~after])

    def _follow_transitions(self) -> None:
        moves: list[list[tuple[int, int]]] = [[] for _ in self._columns]
        for state, column, target, _ in self._grid.cells:
            if target is not None:
                moves[column].append((state, target))
        for code, column in product(self._codes, self._columns):
            fires = [table[code, column] for table in self._fires]
            leads = [self._flag() for _ in self._codes]
            self.model.add_exactly_one(leads)
            for k, neuron in enumerate(fires):
                high = [leads[following] for following in self._codes if following >> k & 1]
                self.model.add_exactly_one([~neuron, *high])
            for following, (state, target) in product(self._codes, moves[column]):
                clause: list[LiteralT] = [~leads[following], ~self._stands[code][state]]
                self.model.add_bool_or([*clause, self._stands[following][target]])

    def _order_latches(self) -> None:
        """Renumbering the latches gives the same network, and leaves all-low and all-high in place."""
        probes = list(product((self._codes[-1], 0), self._columns[:8]))
        keys = [sum((1 << k) * table[probe] for k, probe in enumerate(probes)) for table in self._fires]
        for earlier, later in pairwise(keys):
            self.model.add(earlier >= later)

    def _require(self, fires: IntVar, output: Cube, bit: int, code: int, state: int) -> None:
        if output.care >> bit & 1:
            self.model.add_implication(
                self._stands[code][state], fires if output.value >> bit & 1 else ~fires
            )

    def _moore_output(self, bit: int) -> Gate:
        gate = self._gate(reads_inputs=False)
        for (code, _), fires in self._truth_table(gate, range(1)).items():
            for state in self._grid.states:
                self._require(fires, self._machine.state_outputs[state], bit, code, state)
        return gate

    def _mealy_output(self, bit: int) -> Gate:
        gate = self._gate(reads_inputs=True, reads_neurons=True)
        bound = self._largest or sufficient_weight(2 * self._size)
        table = {}
        for code, column in product(self._codes, self._columns):
            shares = [self.model.new_int_var(-bound, bound, "") for _ in gate.neurons]
            for share, weight, fires in zip(shares, gate.neurons, self._fires, strict=True):
                self.model.add(share == weight).only_enforce_if(fires[code, column])
                self.model.add(share == 0).only_enforce_if(~fires[code, column])
            table[code, column] = self._limit(gate.sum(code, column) + sum(shares))
        for (state, column, _, output), code in product(self._grid.cells, self._codes):
            self._require(table[code, column], output, bit, code, state)
        return gate
