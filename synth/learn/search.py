"""Training, extraction and restarts, until a small machine fits the strings or the budget is spent."""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, islice
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from synth.errors import InputError
from synth.learn.extraction import cluster_states, probe_strings, strongest_moves
from synth.learn.machines import idle_states
from synth.learn.network.insertion import Student, insert, lean_towards, units_needed
from synth.learn.network.recurrent import Architecture
from synth.learn.network.training import BATCH_STRINGS, Lessons, Recipe, train
from synth.learn.settings import Activation, Training
from synth.learn.table import Table
from synth.learn.tree import Example

MAX_UNITS = 256
MAX_SENSITIVITIES = 1 << 26
WORK = 1e12
"""In multiplications, or what takes as long. Never seconds, so that a seed gives one result."""
PATIENCE = 3

_log = logging.getLogger(__name__)


class Candidate(NamedTuple):
    """A machine, how many strings it gets wrong, and the network that it was extracted from.

    If it fits, `idle` counts the rules' states that it never reaches or does not tell apart.
    """

    table: Table
    errors: int
    idle: int
    student: Student


class Outcome(NamedTuple):
    """`settled`: the machine fits, and has no state of its own or is too small to fit by chance."""

    best: Candidate
    settled: bool
    networks: int
    updates: int


class _Round(NamedTuple):
    units: int
    updates: int
    recipe: Recipe


# No one setting suits every language, so restarts take turns.
_ROUNDS = (
    _Round(32, 600, Recipe(rate=0.01, noise=0.2, decay=0.6, short_first=True)),
    _Round(16, 600, Recipe(rate=0.02, noise=0.1, decay=0.2, short_first=True)),
    _Round(32, 600, Recipe(rate=0.01, noise=0.2, decay=0.3)),
    _Round(96, 5000, Recipe(rate=0.005, noise=0.25, decay=0.6, short_first=True)),
)
_EXPLORE = Recipe(rate=0.2, noise=0.04)
_POLISH = Recipe(rate=0.05, noise=0.0)


def search(examples: Sequence[Example], rules: Table, training: Training) -> Outcome:
    """The smallest machine found that fits every string; failing that, the one that explains them best."""
    # The matrices are small: more threads only wait for each other.
    with threadpool_limits(1):
        return _Search(examples, rules, training).run()


class _Search:
    def __init__(self, examples: Sequence[Example], rules: Table, training: Training) -> None:
        self.rules, self.training = rules, training
        self.rng = np.random.default_rng(training.seed % (1 << 64))
        self.lessons = Lessons(examples, rules.symbols, self.rng)
        self.probes = probe_strings(self.lessons, self.rng)
        self.label_bits = _choice_bits(len(examples), sum(label for _, label in examples))
        self.work = self.networks = self.updates = 0
        self.fixed = 1 if training.hints else rules.states
        """How many of a machine's first states may not be dropped."""
        self.needed = units_needed(rules, training.order)
        self.most, why = MAX_UNITS, ""
        if training.gradient == "rtrl":
            self.most = int(math.cbrt(MAX_SENSITIVITIES / BATCH_STRINGS / rules.symbols))
            why = f"; RTRL is too slow for more, but --gradient bptt takes {MAX_UNITS}"
        if self.needed > self.most:
            raise InputError(f"the rules need {self.needed} units, and the limit is {self.most}{why}")
        if training.units is not None and not self.needed <= training.units <= self.most:
            raise InputError(f"units must be from {self.needed} to {self.most}, not {training.units}{why}")

    @property
    def spent(self) -> bool:
        return self.work > WORK * self.training.effort

    def run(self) -> Outcome:
        best, stale = self._round(0), 0
        for number in count(1):
            if self.spent or self._convincing(best) or stale == PATIENCE:
                break
            found = self._round(number)
            stale = 0 if self._rank(found) < self._rank(best) else stale + (not best.errors)
            best = min(best, found, key=self._rank)
        return Outcome(best, self._convincing(best), self.networks, self.updates)

    def _round(self, number: int) -> Candidate:
        activation = self.training.activation
        if activation == "linear":
            return self._shrink(self._explore(number))
        if activation != "auto" or self.training.order == "first":
            return self._dense(number, "hard" if activation == "hard" else "tanh")
        found = []
        if self.rules.states > 1:
            found.append(self._shrink(self._explore(number)))
            if self._convincing(found[0]) or self.spent:
                return found[0]
        dense = self._repair(self._dense(number, "tanh", enough=0.08))
        return min(*found, dense, self._shrink(dense), key=self._rank)

    def _dense(self, number: int, activation: Activation, enough: float = 0.0) -> Candidate:
        """Trains a network whose states are spread over its units, and clusters them now and then.

        A long run ends early once the machine misses only the share `enough` of the strings.
        """
        lap, turn = divmod(number, len(_ROUNDS))
        units, updates, recipe = _ROUNDS[turn]
        if self.training.gradient == "rtrl":
            units = 8 + units // 8
        if activation == "hard":
            recipe = replace(recipe, noise=0.0, decay=recipe.decay / 3)
        units = self.training.units or min(self.most, max(units, self.needed + units // 2))
        student = self._student(activation, units, 0.1 if self.rules.known() and number == 0 else 1.0)
        most = min(self.most, self.fixed + 2 * units)
        found, due, updates = [], 50, updates * (lap + 1)
        for done, missed in self._train(student, recipe, updates):
            if done == updates or self.spent or (done >= due and missed < (0.15 if done < 1000 else 0.06)):
                due = done + max(50, done // 4)
                table = cluster_states(
                    student.network(), student.codes[: self.fixed], self.probes, most, self._clustered_errors
                )
                found.append(self._candidate(table, student))
                if found[-1].errors <= enough * len(self.lessons.examples) * (done > 1000) or self.spent:
                    break
        return min(found, key=lambda one: (one.errors, one.table.states))

    def _explore(self, number: int) -> Candidate:
        """Trains linear networks from random starts, with few spare units or none."""
        found = []
        for spare in (0, 0, 0, 0, 1, 0, 0, 2, 0, 4, 8):
            units = self.training.units or min(self.most, self.rules.states + spare * (1 + number % 3))
            found.append(self._linear(Table.blank(units, self.rules.symbols), 0, _EXPLORE, 150))
            if not (found[-1].errors or found[-1].idle) or self.spent:
                break
        return min(found, key=self._rank)

    def _repair(self, best: Candidate) -> Candidate:
        """Inserts the machine into a linear network with spare units and trains on, while that pays."""
        updates = min(400, max(100, len(self.lessons.examples) // 12))
        failures = 0
        while best.errors and not self.spent:
            found = self._linear(best.table, 3 + best.table.states // 8, _POLISH, updates)
            failures = failures + 1 if found.errors > 0.8 * best.errors else 0
            best = min(best, found, key=lambda one: one.errors)
            # A rarely visited state is found by luck, so a machine that is nearly right gets more tries.
            if failures >= (PATIENCE if 100 * best.errors < len(self.lessons.examples) else 1):
                break
        return best

    def _shrink(self, best: Candidate) -> Candidate:
        """Drops the least used states and retrains a linear network on the rest, while that pays."""
        drop = self.most
        while (drop := min(drop, (best.table.states - self.fixed + 1) // 2)) and not self.spent:
            use = np.bincount(best.table.walk(self.lessons.tree), minlength=best.table.states)
            others = self.fixed + np.argsort(-use[self.fixed :], kind="stable")
            guess = best.table.restricted([*range(self.fixed), *others[:-drop]])
            found = self._linear(guess, 0, _POLISH, 60)
            if (found.errors > 0, self._bits(found)) < (best.errors > 0, self._bits(best)):
                best = found
            else:
                drop //= 2
        return best

    def _linear(self, guess: Table, spare: int, recipe: Recipe, updates: int) -> Candidate:
        """Trains a linear network with a unit for each state of `guess`, starting near it."""
        units = min(self.most, max(guess.states + spare, self.rules.states))
        student = self._student("linear", units, 1.0)
        # A step moves every weight of a row, and the row holds only 1 in all.
        gentle = min(1.0, 4 / units / recipe.rate)
        recipe = replace(recipe, rate=gentle * recipe.rate, noise=gentle * recipe.noise)
        lean_towards(student, guess, 0.7)
        found = []
        for done, _ in self._train(student, recipe, updates):
            if done % 10 == 0 or self.spent:
                found.append(self._candidate(strongest_moves(student.network()), student))
                if not found[-1].errors or self.spent:
                    break
        return min(found, key=lambda one: one.errors)

    def _train(self, student: Student, recipe: Recipe, updates: int) -> Iterator[tuple[int, float]]:
        course = train(student, self.lessons, recipe, self.training.gradient, self.rng)
        for done, (missed, work) in enumerate(islice(course, updates), 1):
            self.work, self.updates = self.work + work, self.updates + 1
            if done % 25 == 1:
                _log.info("network %d, update %d: %.0f%% wrong", self.networks, done, 100 * missed)
            yield done, missed

    def _student(self, activation: Activation, units: int, spread: float) -> Student:
        symbols = self.rules.symbols
        self.work += 100 * symbols * units**3
        architecture = Architecture(self.training.order, activation, units, symbols)
        student = insert(self.rules, architecture, self.rng, spread)
        if self.training.hints:
            student.release()
        self.networks += 1
        return student

    def _candidate(self, table: Table, student: Student) -> Candidate:
        table = table.restricted(sorted({*range(self.fixed), *table.routes()}))
        errors = self._errors(table)
        _log.info("network %d: %d states, %d strings wrong", self.networks, table.states, errors)
        idle = 0 if errors or self.fixed == 1 else idle_states(table, self.fixed)
        return Candidate(table, errors, idle, replace(student, blocks=list(student.blocks)))

    def _errors(self, table: Table) -> int:
        tree = self.lessons.tree
        self.work += tree.size * (200 + 30 * tree.symbols) + 150_000 * len(tree.edges)
        return len(table.contradicted(tree))

    def _clustered_errors(self, table: Table) -> int:
        self.work += 5_000_000 + 40 * table.targets.size * (self.probes.size + table.states)
        return self._errors(table)

    def _bits(self, candidate: Candidate) -> float:
        """The length of a description of the labels: what the rules leave open, and the exceptions."""
        states = candidate.table.states
        given = 0 if self.training.hints else len(self.rules.known())
        # The rules' states are there to be used: a machine that wastes one is less likely.
        choices = candidate.table.targets.size - given + candidate.idle
        machine = choices * math.log2(states) + states
        return machine + _choice_bits(len(self.lessons.examples), candidate.errors)

    def _rank(self, candidate: Candidate) -> tuple[int, float]:
        """Machines that fit, by size; then those that explain most labels; then the rest, by errors."""
        bits = self._bits(candidate)
        if not candidate.errors:
            return 0, bits
        return (1, bits) if bits < 0.75 * self.label_bits else (2, candidate.errors)

    def _convincing(self, candidate: Candidate) -> bool:
        small = 4 * self._bits(candidate) < self.label_bits
        least = candidate.table.states == self.fixed and not candidate.idle
        return not candidate.errors and (small or least)


def _choice_bits(total: int, chosen: int) -> float:
    """The bits that it takes to say which `chosen` things of `total` are meant."""
    return (math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)) / math.log(2)
