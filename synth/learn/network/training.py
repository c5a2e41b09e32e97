"""Gradient descent on the free weights alone (Eq. 15), with Adam's step sizes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from synth.learn.network.gradients import gradient
from synth.learn.network.insertion import OUTPUT_SUM, Student
from synth.learn.network.recurrent import Reals
from synth.learn.settings import Method
from synth.learn.tree import Example, PrefixTree

BATCH_STRINGS = 128
FIRST_LESSON = 32
LESSON_UPDATES = 80
MOMENTUM, MEMORY = 0.85, 0.99


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """`noise` shakes the states, which drives them apart into clusters; in a linear network, the weights."""

    rate: float
    noise: float
    decay: float = 0.0
    short_first: bool = False


class Update(NamedTuple):
    """`missed` is a running share of the recent strings. `work` estimates the cost in multiplications."""

    missed: float
    work: int


class Lessons:
    """The strings in batches, drawn from the shortest few or from all."""

    def __init__(self, examples: Sequence[Example], symbols: int, rng: np.random.Generator) -> None:
        self.examples = sorted(examples, key=lambda example: (len(example[0]), example))
        self.tree = PrefixTree(self.examples, symbols)
        self._shuffled = rng.permutation(len(examples))
        self._batches: dict[tuple[int, int], PrefixTree] = {}
        # Halfway to equal weight for both labels: rare ones count, yet a few do not swamp the rest.
        shares = np.bincount(self.tree.labels, minlength=2).clip(1) / len(examples)
        self._importance = shares**-0.5 / np.sqrt(shares).sum()

    def batch(self, shortest: int, turn: int) -> tuple[PrefixTree, Reals]:
        """One of the batches that the `shortest` strings fall into, and its strings' importance."""
        count = -(-shortest // BATCH_STRINGS)
        key = shortest, turn % count
        if key not in self._batches:
            chosen = self._shuffled[self._shuffled < shortest][turn % count :: count]
            self._batches[key] = PrefixTree([self.examples[k] for k in chosen], self.tree.symbols)
        tree = self._batches[key]
        return tree, self._importance[tree.labels.astype(np.intp)] / len(tree.labels)


def train(
    student: Student, lessons: Lessons, recipe: Recipe, method: Method, rng: np.random.Generator
) -> Iterator[Update]:
    """Changes the student's weights for as long as it is iterated."""
    linear = student.architecture.activation == "linear"
    descent = _Descent(student, recipe, rng)
    total = len(lessons.examples)
    shortest = min(FIRST_LESSON, total) if recipe.short_first else total
    missed, spent = 0.5, 0
    while True:
        tree, importance = lessons.batch(shortest, descent.updates)
        network = student.network()
        noise = None if linear else recipe.noise * _noise(tree.size, network.units, rng)
        found = gradient(network, tree, importance, method, noise)
        descent.update(student.architecture.by_block(found.weights, found.output))
        missed, spent = 0.7 * missed + 0.3 * found.missed, spent + 1
        if shortest < total and (missed < 0.05 or spent > LESSON_UPDATES):
            shortest, missed, spent = min(2 * shortest, total), 0.3, 0
        per_node = network.weights.size * (network.units**2 // tree.symbols if method == "rtrl" else 3)
        per_node += 300 * network.units
        calls = len(tree.edges) + 2 * len(student.blocks)
        yield Update(missed, tree.size * per_node + 500 * network.weights.size + 600_000 * calls)


class _Descent:
    def __init__(self, student: Student, recipe: Recipe, rng: np.random.Generator) -> None:
        self.student, self.recipe, self.rng = student, recipe, rng
        self.updates = 0
        self.means = [np.zeros_like(system.least[system.free]) for system in student.systems]
        self.squares = [mean.copy() for mean in self.means]

    def update(self, gradients: list[Reals]) -> None:
        student, recipe = self.student, self.recipe
        linear = student.architecture.activation == "linear"
        self.updates += 1
        gradients = [system.free_gradient(g) for system, g in zip(student.systems, gradients, strict=True)]
        length = max(1.0, sum(float(np.vdot(g, g)) for g in gradients) ** 0.5)
        for k, system in enumerate(student.systems):
            free, recurrent = student.blocks[k][system.free], k < len(gradients) - 1
            step = recipe.rate * self._direction(k, gradients[k] / length, by_row=linear and recurrent)
            if linear and recurrent:
                free = _onto_simplex(free - step + self.rng.normal(0, recipe.noise, free.shape))
            elif linear:
                free = (free - OUTPUT_SUM * step).clip(-OUTPUT_SUM, OUTPUT_SUM)
            else:
                free -= step + recurrent * recipe.rate * recipe.decay * (free - system.least[system.free])
            student.blocks[k] = system.solution(free)

    def _direction(self, block: int, gradient: Reals, by_row: bool) -> Reals:
        """`by_row` keeps each row's sum, and gives the whole row one step size."""
        if by_row:
            gradient = gradient - gradient.mean(axis=1, keepdims=True)
        mean, square = self.means[block], self.squares[block]
        mean += (1 - MOMENTUM) * (gradient - mean)
        square += (1 - MEMORY) * (((gradient**2).mean(1, keepdims=True) if by_row else gradient**2) - square)
        scale = np.sqrt(square / (1 - MEMORY**self.updates)) + 1e-7
        direction: Reals = mean / (1 - MOMENTUM**self.updates) / scale
        return direction


def _onto_simplex(rows: Reals) -> Reals:
    """The nearest rows that are not negative and sum to 1."""
    excess = (np.cumsum(-np.sort(-rows), axis=1) - 1) / np.arange(1, rows.shape[1] + 1)
    nearest: Reals = np.maximum(rows - excess.max(axis=1, keepdims=True), 0)
    return nearest


@cache
def _normals() -> Reals:
    return np.random.default_rng(0).standard_normal(1 << 19, dtype=np.float32)


def _noise(nodes: int, units: int, rng: np.random.Generator) -> Reals:
    """A random stretch of one stored series: fresh normals would cost as much as the gradient."""
    series = _normals()
    first = rng.integers(len(series) // 2)
    stretch = series[first : first + nodes * units]
    return (stretch if stretch.size == nodes * units else np.resize(stretch, nodes * units)).reshape(
        nodes, -1
    )
