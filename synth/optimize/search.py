"""A race among circuits: many state codes and depths get a short cooling, and the best get longer ones."""

import logging
import random
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count, cycle
from typing import NamedTuple

from synth.model.machine import Machine
from synth.optimize import codes
from synth.optimize.circuit import Circuit
from synth.optimize.cooling import Attempt, cool, step_work
from synth.optimize.export import network_of
from synth.optimize.merge import merged_tables
from synth.optimize.reach import has_few_codes
from synth.optimize.table import Table, TooLarge, tabulate
from synth.optimize.twolevel import first_circuit
from synth.parallel import on_all_cores

log = logging.getLogger(__name__)


class Aim(NamedTuple):
    """Lowers `cells**size * delay**time`. Entrants add `depths` in turn to the scouts' depth."""

    size: float
    time: float
    depths: tuple[int, ...]
    tightness: float


AIMS = {
    "balanced": Aim(1, 1, (-1, 0, -1, 0, 0, -1, 1), 0.02),
    "area": Aim(1, 0.02, (3, 3, 1), 0),
    "speed": Aim(0.04, 1, (-1, -1, 0), 0.25),
}

ROUNDS = 4
SURVIVORS = 1 / 3
MERGED_TABLES = 8
# The proof lists every code of every state. Past these, the search keeps to one code a state.
MOST_CODES = 5_000
MOST_FREE_LATCHES = 256
# At effort 1, the steps for each cell of the scouts' best circuit: in all, and in one first cooling.
STEPS = 100_000
FIRST_STEPS = 1_500
LEAST_CELLS = 16
SETTLING_STEPS = 100
# And the most work in all, in microseconds or so; up to twice that past LARGE_CELLS.
MOST_WORK = 20e6
LARGE_CELLS = 150
# What every design spends beside the core's own cells, which keeps one cell from counting too much.
OVERHEAD_CELLS = 2


def _starts(table: Table, rng: random.Random, *, merging: bool, fixed_codes: bool) -> Iterator[Circuit]:
    """First circuits, without end. Merging spends open entries, so the table as given also takes turns."""
    merged = (merged_tables(table, rng, MERGED_TABLES) if merging else []) or [table]
    tables = [(each, codes.affinities(each)) for each in (*merged, table)]
    circuit = None
    for turn in count():
        chosen, reasons = tables[-1] if turn % 5 == 4 else rng.choice(tables[:-1])
        latches = codes.one_hot(chosen) if turn % 3 == 1 else codes.dense(reasons, int(turn % 6 == 5), rng)
        try:
            circuit = first_circuit(chosen, latches, restarting=turn % 4 < 2)
        except TooLarge:
            if circuit is None and turn:
                raise
        if circuit is not None:
            yield replace(circuit, fixed_codes=fixed_codes or len(circuit.codes) > MOST_FREE_LATCHES)


class _Race:
    def __init__(self, aim: Aim, rng: random.Random, first: Circuit) -> None:
        self.aim, self.rng, self.best = aim, rng, first

    def _cost(self, cells: float, delay: float) -> float:
        return float((cells + OVERHEAD_CELLS) ** self.aim.size * delay**self.aim.time)

    def cost(self, circuit: Circuit) -> float:
        return self._cost(circuit.cells, circuit.delay)

    def promise(self, attempt: Attempt) -> float:
        """The cost if it reaches its depth, at a cell for each LUT by which a wire is late."""
        circuit, depth, late = attempt
        return self._cost(circuit.cells + late, circuit.delay * min(1, (depth + 0.5) / (circuit.depth + 0.5)))

    def report(self, turn: int) -> None:
        log.info("round %d of %d: %d cells, %d deep", turn + 1, ROUNDS, self.best.cells, self.best.depth)

    def run(self, courses: list[tuple[Attempt, float]]) -> list[Attempt]:
        """Each attempt after its number of steps."""
        tightness = self.aim.tightness
        jobs = [
            partial(cool, attempt, int(steps), tightness, self.rng.getrandbits(64))
            for attempt, steps in courses
        ]
        cooled = on_all_cores(jobs)
        self.best = min(self.best, *(attempt.circuit for attempt in cooled), key=self.cost)
        return cooled

    def survivors(self, field: list[Attempt], places: int) -> list[Attempt]:
        """The most promising; but those that are still late get at most half the places."""
        ranked = sorted(field, key=self.promise)
        late = [attempt for attempt in ranked if attempt.late and attempt.depth >= self.best.depth - 1]
        on_time = [attempt for attempt in ranked if not attempt.late]
        if all(attempt.circuit is not self.best for attempt in on_time):
            on_time.append(Attempt(self.best, max(self.best.depth, self.best.depth + min(self.aim.depths))))
        return sorted(on_time + late[: places // 2], key=self.promise)[:places]


def search(machine: Machine, goal: str, effort: float, seed: int, keep_states: bool = False) -> Circuit:
    """The best circuit found. Its length is counted in steps, so the same arguments give the same circuit.

    With `keep_states`, each state has one code of its own. Raises TooLarge for a machine past the limits.
    """
    table, rng = tabulate(machine), random.Random(seed)
    if not keep_states:
        best = _best(_starts(table, rng, merging=True, fixed_codes=False), goal, effort, rng)
        if has_few_codes(network_of(best), machine, MOST_CODES):
            return best
        effort /= 2
    return _best(_starts(table, rng, merging=not keep_states, fixed_codes=True), goal, effort, rng)


def _scouting(scout: Circuit, effort: float) -> tuple[Attempt, float]:
    steps = min(600 * scout.cells, 0.1 * MOST_WORK / step_work(scout)) * min(1, effort)
    return Attempt(scout, max(2, scout.depth - 1)), steps


def _best(starts: Iterator[Circuit], goal: str, effort: float, rng: random.Random) -> Circuit:
    aim = AIMS[goal]
    scouts = [next(starts), next(starts)]
    race = _Race(aim, rng, scouts[0])
    field = race.run([_scouting(scout, effort) for scout in scouts])
    cells, depth = race.best.cells, race.best.depth
    work = effort * MOST_WORK * min(2, max(1, cells / LARGE_CELLS))
    share = min(effort * STEPS * max(cells, LEAST_CELLS), work / step_work(race.best)) / ROUNDS
    if cells > LARGE_CELLS and share < SETTLING_STEPS * cells:
        # No entrant would get far enough to be judged, so all the work goes to one.
        for turn in range(ROUNDS):
            race.report(turn)
            attempt = Attempt(race.best, race.best.depth + max(0, aim.depths[0]))
            race.run([(attempt, work / ROUNDS / step_work(race.best))])
        return race.best
    shallowest = 1 if depth <= 2 and cells <= LEAST_CELLS else 2
    depths = cycle(max(shallowest, depth + offset) for offset in aim.depths)
    entrants = int(share / (FIRST_STEPS * max(cells, LEAST_CELLS / 2)))
    field = [Attempt(attempt.circuit, max(2, depth + aim.depths[0])) for attempt in field]
    field += [Attempt(next(starts), next(depths)) for _ in range(entrants - len(field))]
    for turn in range(ROUNDS):
        race.report(turn)
        field = race.run([(attempt, share / len(field)) for attempt in field])
        # A second place lets a late entrant stay; for speed, that is worth half of the last round too.
        least = 1 if turn == ROUNDS - 2 and goal != "speed" else 2
        field = race.survivors(field, max(least, round(len(field) * SURVIVORS)))
    return race.best
