"""Taking latches out of a working network one at a time, where the exact search is out of reach.

A latch is dropped from every code. The codes that had it high, and a few more, may change; the rest
stay, which leaves CP-SAT a nearly linear problem in the weights. Nothing here proves a bound.
"""

import logging
import random
from collections.abc import Sequence

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar, LinearExpr, LinearExprT, LiteralT

from synth.analysis.verify import verify
from synth.model.machine import Machine
from synth.model.network import Contents, Network
from synth.search.cpsat.gates import Gate, network_of, new_gate, sizes_of
from synth.search.cpsat.solver import solve
from synth.search.grid import Grid

_LARGEST = 8
_WORK_A_TRY = 0.3
_WORK_A_TERM = 2e-6
"""Building a model takes time too."""
_WORK_A_CALL = 0.005

Bit = bool | IntVar
_Known = list[tuple[int, list[bool] | None]]
"""Each code with its state; a code that is None is to be found."""

log = logging.getLogger(__name__)


def shrink(machine: Machine, grid: Grid, network: Network, floor: int, work: float, seed: int) -> Network:
    """A network with at least `floor` latches, and as few as the `work` allows."""
    rng, failures = random.Random(seed), 0
    codes = _codes(machine, network)
    while (size := len(network.latches)) > floor:
        work -= _building_work(grid, size, len(codes))
        if work <= 0:
            break
        rarest = sorted(range(size), key=lambda latch: sum(latch in code for _, code in codes))
        dropped = rarest[failures % size]
        loose = {k for k, (_, code) in enumerate(codes) if dropped in code}
        if failures >= size:
            loose = set(rng.sample(range(len(codes)), min(len(codes), 1 + failures // size)))
        kept = [latch for latch in range(size) if latch != dropped]
        known = [
            (state, None if k in loose else [latch in code for latch in kept])
            for k, (state, code) in enumerate(codes)
        ]
        problem = _Problem(machine, grid, known, size - 1)
        answer = solve(problem.model, min(work, _WORK_A_TRY), seed)
        work -= answer.solver.deterministic_time + _WORK_A_CALL
        failures += 1
        if answer.found:
            smaller = problem.network(answer.solver)
            its_codes = _codes(machine, smaller)
            # The bounds that `smallest` proves assume that no two states share a code.
            if len({code for _, code in its_codes}) == len(its_codes):
                log.info("%d latches", size - 1)
                network, codes, failures = smaller, its_codes, 0
    return network


def refit(machine: Machine, grid: Grid, network: Network, work: float, seed: int) -> Network:
    """For the network's own codes, the least largest weight found, and then the least sum of sizes."""
    latches, codes = len(network.latches), _codes(machine, network)
    if _building_work(grid, latches, len(codes)) > work:
        return network
    known: _Known = [(state, [k in code for k in range(latches)]) for state, code in codes]
    problem = _Problem(machine, grid, known, latches)
    sizes = [size for _, size in sizes_of(problem.model, problem.gates)]
    largest = problem.model.new_int_var(0, 1 << 16, "")
    problem.model.add_max_equality(largest, [0, *sizes])
    problem.model.minimize(len(sizes) * largest + sum(sizes))
    answer = solve(problem.model, work, seed, relax=True)
    return problem.network(answer.solver) if answer.found else network


def _building_work(grid: Grid, latches: int, codes: int) -> float:
    return _WORK_A_TERM * latches * latches * codes * len(grid.columns)


def _codes(machine: Machine, network: Network) -> list[tuple[int, Contents]]:
    return [(state, code) for state, group in enumerate(verify(network, machine).codes) for code in group]


class _Problem:
    """Weights, and any codes that are not `known`, for a network of `size` latches."""

    def __init__(self, machine: Machine, grid: Grid, known: _Known, size: int) -> None:
        self.model, self._machine, self._grid, self._size = CpModel(), machine, grid, size
        self._codes: dict[int, list[Sequence[Bit]]] = {state: [] for state in grid.states}
        for state, bits in known:
            if bits is None or not any(_is_known(other) and other == bits for other in self._codes[state]):
                self._codes[state].append(self._bits() if bits is None else bits)
        inputs = len(grid.columns) - 1
        self._neurons = [new_gate(self.model, inputs, size, 0, _LARGEST) for _ in range(size)]
        reach = (0, size, 0) if machine.moore else (inputs, size, size)
        self._outputs = [new_gate(self.model, *reach, _LARGEST) for _ in range(machine.outputs.bits)]
        self.gates = self._neurons + self._outputs
        self._shares: dict[tuple[int, int], IntVar] = {}

        for state, column, target, output in grid.cells:
            for code in self._codes[state]:
                following = self._bits() if target is None else self._one_of(self._codes[target])
                for gate, fires in zip(self._neurons, following, strict=True):
                    self._require(self._sum(gate, column, code, ()), fires)
                for bit, level in output.literals():
                    self._require(self._sum(self._outputs[bit], column, code, following), level)
        for state in grid.states if machine.moore else ():
            for code in self._codes[state]:
                for bit, level in machine.state_outputs[state].literals():
                    self._require(self._sum(self._outputs[bit], 0, code, ()), level)

    def network(self, solver: CpSolver) -> Network:
        start = [solver.boolean_value(bit) for bit in self._codes[self._machine.start][0]]
        return network_of(self._machine, self._grid, solver, self._neurons, self._outputs, start)

    def _bits(self) -> list[Bit]:
        return [self.model.new_bool_var("") for _ in range(self._size)]

    def _one_of(self, codes: list[Sequence[Bit]]) -> Sequence[Bit]:
        if len(codes) == 1:
            return codes[0]
        picks = [self.model.new_bool_var("") for _ in codes]
        self.model.add_bool_or(picks)
        bits: list[Bit] = []
        for options in zip(*codes, strict=True):
            if _is_known(options) and len(set(options)) == 1:
                bits.append(options[0])
                continue
            bits.append(bit := self.model.new_bool_var(""))
            for pick, option in zip(picks, options, strict=True):
                self.model.add_bool_or([~pick, _negated(option), bit])
                self.model.add_bool_or([~pick, option, ~bit])
        return bits

    def _sum(self, gate: Gate, column: int, code: Sequence[Bit], following: Sequence[Bit]) -> LinearExprT:
        pairs = [*zip(gate.latches, code, strict=True), *zip(gate.neurons, following, strict=True)]
        shares = [
            weight if bit is True else self._share(weight, bit) for weight, bit in pairs if bit is not False
        ]
        return LinearExpr.sum([gate.sum(0, column), *shares])

    def _share(self, weight: IntVar, bit: IntVar) -> IntVar:
        """The weight where the bit is high, else 0."""
        if (weight.index, bit.index) not in self._shares:
            share = self._shares[weight.index, bit.index] = self.model.new_int_var(-_LARGEST, _LARGEST, "")
            self.model.add(share == weight).only_enforce_if(bit)
            self.model.add(share == 0).only_enforce_if(~bit)
        return self._shares[weight.index, bit.index]

    def _require(self, total: LinearExprT, fires: Bit) -> None:
        if fires is not False:
            self.model.add(total >= 0).only_enforce_if(fires)
        if fires is not True:
            self.model.add(total < 0).only_enforce_if(_negated(fires))


def _is_known(bits: Sequence[Bit]) -> bool:
    return all(isinstance(bit, bool) for bit in bits)


def _negated(bit: Bit) -> LiteralT:
    return not bit if isinstance(bit, bool) else ~bit
