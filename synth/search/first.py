"""A first-order, single-layer network with few neurons, in time about linear in the machine.

The cells that lead to a state are parted into staircases, a neuron each. Exactly one of a state's latches
is then high in that state, so their sum stands for it in every other neuron. The state that would need
most neurons gets none: it is "all latches low".
"""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from typing import NamedTuple

from synth.construct.decoder import Decoder
from synth.construct.size import check_size
from synth.model.machine import Machine
from synth.model.network import Latch, Network, Term, Unit
from synth.model.wordsets import NOTHING, WordSet, union
from synth.search.grid import Cell, Grid, grid_of
from synth.search.staircases.cover import Cover, Staircase
from synth.search.staircases.readout import OutputGate, Readout

_CELL_VISITS = 12_000
_MOST_TRIES = 24


class _Plan(NamedTuple):
    """The state layer with the state that each neuron stands for, and the neurons that outputs add."""

    layer: list[tuple[int, Staircase]]
    added: list[Staircase]
    gates: list[OutputGate]

    @property
    def size(self) -> int:
        return len(self.layer) + len(self.added)


def first(machine: Machine, effort: float = 1.0, seed: int = 1) -> Network:
    """The network, at ε = 0. `effort` scales the number of covers tried on a small machine."""
    grid, rng = grid_of(machine), random.Random(seed)
    tries = max(1, round(effort * min(_MOST_TRIES, _CELL_VISITS / (len(grid.cells) + 1))))

    def covers(label: Callable[[Cell], Hashable]) -> list[tuple[int, Staircase]]:
        groups: dict[tuple[int, Hashable], list[tuple[int, int]]] = defaultdict(list)
        for cell in grid.cells:
            if cell.target is not None:
                groups[cell.target, label(cell)].append((cell.state, cell.column))
        found = [(state, s) for (state, _), cells in groups.items() for s in Cover(cells).fewest(tries, rng)]
        # A start state that nothing enters needs a latch too, under a neuron that never fires.
        return found if any(state == machine.start for state, _ in found) else [*found, (machine.start, [])]

    by_target = covers(lambda _: None)
    needs = Counter(state for state, _ in by_target)
    idle = max(needs, key=lambda state: (needs[state], state == machine.sink))
    layers = [by_target]
    if not machine.moore:
        # Neurons that also tell the output may be more than those by target alone, but need none added.
        layers.insert(0, covers(lambda cell: cell.output))
    best = None
    for layer in layers:
        kept = [(state, staircase) for state, staircase in layer if state != idle]
        best = _plan(machine, grid, kept, tries, rng, best)
    assert best is not None
    return _Wiring(machine, grid, best, idle).network()


def _plan(
    machine: Machine,
    grid: Grid,
    layer: list[tuple[int, Staircase]],
    tries: int,
    rng: random.Random,
    rival: _Plan | None,
) -> _Plan:
    """The layer with its outputs; or `rival`, if that is no larger."""
    bits = range(machine.outputs.bits)
    if machine.moore:
        high = [{s: 1 for s in grid.states if machine.state_outputs[s].value >> bit & 1} for bit in bits]
        return _Plan(layer, [], [OutputGate(-1, states, {}, 0, {}) for states in high])
    readout = Readout(grid, [staircase for _, staircase in layer], tries, rng)
    plan = _Plan(layer, readout.added, [])
    for bit in bits:
        plan.gates.append(readout.gate(bit))
        if rival is not None and plan.size >= rival.size:
            return rival
    return plan


class _Wiring:
    def __init__(self, machine: Machine, grid: Grid, plan: _Plan, idle: int) -> None:
        self._machine, self._grid, self._plan, self._idle = machine, grid, plan, idle
        self._decoder = Decoder(machine)
        self._connections = 0
        self._latches: dict[int, list[tuple[str, ...]]] = {}
        for k, (state, _) in enumerate(plan.layer):
            self._latches.setdefault(state, []).append((f"s{k}",))

    def network(self) -> Network:
        machine, plan = self._machine, self._plan
        staircases = [*(staircase for _, staircase in plan.layer), *plan.added]
        recurrent = [self._neuron(f"y{k}", staircase) for k, staircase in enumerate(staircases)]
        outputs = [self._output(f"o{bit}", gate) for bit, gate in enumerate(plan.gates)]
        start = next((k for k, (state, _) in enumerate(plan.layer) if state == machine.start), None)
        return Network(
            inputs=machine.inputs,
            outputs=machine.outputs,
            moore=machine.moore,
            latches=tuple(Latch(f"s{k}", int(k == start), unit.name) for k, unit in enumerate(recurrent)),
            units=(*self._decoder.units, *recurrent, *outputs),
            output_units=tuple(unit.name for unit in outputs),
        )

    def _neuron(self, name: str, staircase: Staircase) -> Unit:
        steps, sets = len(staircase), self._grid.columns
        states = {row: step + 1 for step, (rows, _) in enumerate(staircase) for row in rows}
        if self._grid.exclusive:
            weights = {c: steps - step for step, (_, columns) in enumerate(staircase) for c in columns}
            inputs = self._inputs(weights)
        else:
            # Overlapping columns must not add up, so each step reads the union of all so far.
            inputs, so_far = [], NOTHING
            for _, columns in staircase:
                so_far |= union(sets[column] for column in columns)
                inputs.append((1, so_far))
        return self._unit(name, -steps - 1, states, inputs, [])

    def _output(self, name: str, gate: OutputGate) -> Unit:
        neurons = Counter(gate.neurons)
        if gate.idle:
            neurons.subtract(dict.fromkeys(range(len(self._plan.layer)), gate.idle))
        terms: list[Term] = [(weight, (f"y{k}",)) for k, weight in sorted(neurons.items()) if weight]
        return self._unit(name, gate.bias + gate.idle, gate.states, self._inputs(gate.columns), terms)

    def _inputs(self, weights: dict[int, int]) -> list[tuple[int, WordSet]]:
        """Symbols keep a line each; classes of plain words are merged, since their unions are simpler."""
        sets = self._grid.columns
        if self._machine.inputs.symbols is not None:
            return [(weight, sets[column]) for column, weight in sorted(weights.items())]
        merged: dict[int, WordSet] = {}
        for column, weight in weights.items():
            merged[weight] = merged.get(weight, NOTHING) | sets[column]
        return list(merged.items())

    def _unit(
        self,
        name: str,
        bias: int,
        states: dict[int, int],
        inputs: list[tuple[int, WordSet]],
        more: list[Term],
    ) -> Unit:
        lines = [(weight, self._decoder.factors(words)) for weight, words in inputs]
        bias += sum(weight for weight, line in lines if not line)
        terms = [(weight, line) for weight, line in lines if line]
        # The idle state has no latch: its weight goes into the bias, and every other state takes it back.
        shift = states.get(self._idle, 0)
        for state in self._latches if shift else sorted(states):
            if weight := states.get(state, 0) - shift:
                terms += [(weight, latch) for latch in self._latches[state]]
        self._connections += len(terms)
        check_size("first", self._connections)
        return Unit(name, bias + shift, (*terms, *more))
