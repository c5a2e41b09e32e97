"""Rules as underdetermined linear systems A·W = B, and the networks that solve them."""

from dataclasses import dataclass

import numpy as np

from synth.learn.network.recurrent import Architecture, RealNetwork, Reals, activate
from synth.learn.table import UNKNOWN, Table

# The sums that rules ask for. Deeper saturation would starve the gradient on its way through a rule.
SECOND_ORDER_SUM = 1.5
FIRST_ORDER_SUM = 2.5
OUTPUT_SUM = 3.0

Equation = tuple[Reals, Reals]


class System:
    """The solutions of A·W = B: the `determined` rows of W are `offset + coupling @ W[free]`."""

    def __init__(self, equations: list[Equation], shape: tuple[int, int]) -> None:
        self.a = np.reshape([row for row, _ in equations], (-1, shape[0]))
        self.b = np.reshape([sums for _, sums in equations], (-1, shape[1]))
        rank, columns = 0, np.arange(shape[0])
        if equations:
            from scipy.linalg import qr  # Slow to import, and idle when there are no rules.

            # Pivoting picks determined weights that move little when the free ones do.
            rank, columns = int(np.linalg.matrix_rank(self.a)), qr(self.a, mode="r", pivoting=True)[1]
        self.determined, self.free = columns[:rank], np.sort(columns[rank:])
        inverse = np.linalg.pinv(self.a[:, self.determined])
        self.offset, self.coupling = inverse @ self.b, -inverse @ self.a[:, self.free]
        self._inverse = np.linalg.pinv(self.a)
        self.least = self._inverse @ self.b
        """The solution with the least sum of squares."""

    def nearest(self, weights: Reals) -> Reals:
        solution: Reals = weights + self._inverse @ (self.b - self.a @ weights)
        return solution

    def free_gradient(self, gradient: Reals) -> Reals:
        """The bracket of Eq. 15: a free weight also answers for the determined ones that follow it."""
        total: Reals = gradient[self.free] + self.coupling.T @ gradient[self.determined]
        return total

    def solution(self, free: Reals) -> Reals:
        weights: Reals = np.empty_like(self.least)
        weights[self.free], weights[self.determined] = free, self.offset + self.coupling @ free
        return weights


@dataclass
class Student:
    """A network in training. `blocks[k]` solves `systems[k]`; `codes[q]` stands for the rules' state q."""

    architecture: Architecture
    codes: Reals
    systems: list[System]
    blocks: list[Reals]

    def network(self) -> RealNetwork:
        """In single precision, which is twice as fast; the weights themselves stay double."""
        return self.architecture.assemble(self.blocks, self.codes[0], np.float32)

    def release(self) -> None:
        """Turns the rules into hints: every weight is free from now on."""
        self.systems = _systems(self.architecture, _structure(self.architecture))


def units_needed(rules: Table, order: str) -> int:
    """A unit a state; in first order also one a transition, for the split states of Theorem 2."""
    return rules.states * (1 + rules.symbols if order == "first" and rules.known() else 1)


def insert(rules: Table, architecture: Architecture, rng: np.random.Generator, spread: float) -> Student:
    """Starts at the least solution, plus a random part of size `spread` that no equation sees.

    That is footnote 9: small weights, none of them zero.
    """
    equations = _structure(architecture)
    if architecture.order == "first" and rules.known():
        codes = _split_states(rules, architecture, equations)
    else:
        sums = _code_sums(rules.states, architecture, rng)
        codes = activate(architecture.activation, sums)
        for state, symbol, target in rules.known():
            block, row = architecture.neuron_inputs(codes[state], symbol)
            equations[block].append((row, sums[target]))
    for code, verdict in zip(codes, rules.verdicts, strict=True):
        _require_verdict(equations, code, verdict)
    systems = _systems(architecture, equations)
    draws = _random_blocks(architecture, rng, spread)
    return Student(architecture, codes, systems, [*map(System.nearest, systems, draws, strict=True)])


def lean_towards(student: Student, guess: Table, trust: float) -> None:
    """Moves the free weights of a linear network towards a machine, where that is known."""
    for symbol, (system, block) in enumerate(zip(student.systems, student.blocks[:-1], strict=False)):
        states = np.intersect1d(system.free, np.flatnonzero(guess.targets[:, symbol] != UNKNOWN))
        block[states] *= 1 - trust
        block[states, guess.targets[states, symbol]] += trust
    states = np.intersect1d(student.systems[-1].free, np.flatnonzero(guess.verdicts != UNKNOWN))
    student.blocks[-1][states, 0] = OUTPUT_SUM * (2 * guess.verdicts[states] - 1)


def _structure(architecture: Architecture) -> list[list[Equation]]:
    """What holds whatever the rules: a linear network has no biases."""
    if architecture.activation != "linear":
        return [[] for _ in architecture.shapes]
    return [[(np.eye(rows)[-1], np.zeros(columns))] for rows, columns in architecture.shapes]


def _systems(architecture: Architecture, equations: list[list[Equation]]) -> list[System]:
    return [*map(System, equations, architecture.shapes, strict=True)]


def _require_verdict(equations: list[list[Equation]], code: Reals, verdict: int) -> None:
    if verdict != UNKNOWN:
        equations[-1].append((np.append(code, 1), np.array([OUTPUT_SUM * (2 * verdict - 1)])))


def _code_sums(states: int, architecture: Architecture, rng: np.random.Generator) -> Reals:
    """Sums that give linearly independent codes, so that any transitions have a solution (Theorem 3)."""
    if architecture.activation == "linear":
        return np.eye(states, architecture.units)
    # Codes spread over all units stand far more training noise than one-hot ones.
    while True:
        signs: Reals = rng.choice(np.array([-1.0, 1.0]), (states, architecture.units))
        if np.linalg.matrix_rank(signs) == states:
            return SECOND_ORDER_SUM * signs


def _split_states(rules: Table, architecture: Architecture, equations: list[list[Equation]]) -> Reals:
    """Theorem 2: a transition's unit adds its symbol's vote to its state's, and needs both to fire."""
    units, states = architecture.units, rules.states
    codes = activate(architecture.activation, FIRST_ORDER_SUM * (2 * np.eye(states, units) - 1))
    for state, symbol, target in rules.known():
        votes = np.ones(units)
        grid = votes[states : units_needed(rules, "first")].reshape(states, rules.symbols)
        grid[:] = 0
        grid[state] += 1
        grid[:, symbol] += 1
        sums = FIRST_ORDER_SUM * (2 * votes - 3)
        split = activate(architecture.activation, sums)
        equations[0].append((architecture.neuron_inputs(codes[state], symbol)[1], sums))
        # From here on the split state must act as the state that it was split from.
        equations[0].append((np.append(split - codes[target], np.zeros(rules.symbols)), np.zeros(units)))
        _require_verdict(equations, split, rules.verdicts[target])
    return codes


def _random_blocks(architecture: Architecture, rng: np.random.Generator, spread: float) -> list[Reals]:
    units = architecture.units
    blocks: list[Reals] = [rng.normal(0, 0.1, shape) for shape in architecture.shapes]
    for block in blocks[:-1]:
        if architecture.activation == "linear":
            block[:units] = rng.dirichlet(np.ones(units), units)
        else:
            # A rotation neither forgets nor blows up, so the first gradients reach far back.
            block[:units] = spread * np.linalg.qr(rng.standard_normal((units, units)))[0]
    if architecture.order == "first":
        blocks[0][units:] *= 5
    return blocks
