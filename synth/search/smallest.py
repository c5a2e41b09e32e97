"""The fewest first-order neurons in a single layer, and then the smallest weights, by exact search."""

import logging
from typing import NamedTuple

from synth.model.machine import Machine
from synth.model.network import Network
from synth.model.wordsets import NOTHING, WordSet
from synth.search.cpsat.networks import Networks, clause_count
from synth.search.cpsat.shrink import refit, shrink
from synth.search.cpsat.solver import solve
from synth.search.first import first
from synth.search.grid import Cell, Grid, grid_of

MAX_CLAUSES = 1_500_000
_CLAUSES = 120_000
_WORK_A_SIZE = 2.5
_WORK_TO_SHRINK = 3.0
_WORK_A_SUM = 0.6

log = logging.getLogger(__name__)


class Smallest(NamedTuple):
    """No network has fewer than `least_latches`. With as many latches as this one, none has a largest
    weight below `least_weight`; `least_total` tells that none with this largest weight has a smaller sum."""

    network: Network
    least_latches: int
    least_weight: int
    least_total: bool


def weight_sizes(network: Network) -> list[int]:
    """Of the neurons and the output layer; a bias is no weight."""
    return [abs(w) for unit in network.units if unit.name[0] in "yo" for w, _ in unit.terms]


def smallest(machine: Machine, effort: float = 1.0, seed: int = 1) -> Smallest:
    """The best network found, at ε = 0, and what was proved. Each reachable state gets codes of its own."""
    grid = _merged(grid_of(machine))
    best = first(machine, effort, seed)
    least = (len(grid.states) - 1).bit_length()

    def searchable(latches: int) -> bool:
        most = min(MAX_CLAUSES, _CLAUSES * effort)
        return grid.exclusive and clause_count(machine, grid, latches) <= most

    while least < len(best.latches) and searchable(least):
        log.info("is there a network of %d latches?", least)
        networks = Networks(machine, grid, least)
        answer = solve(networks.model, _WORK_A_SIZE * effort, seed)
        if answer.found:
            best = networks.network(answer.solver)
        if answer.found or not answer.proved:
            break
        least += 1
    if grid.exclusive:
        best = shrink(machine, grid, best, least, _WORK_TO_SHRINK * effort, seed)
        best = min(refit(machine, grid, best, _WORK_A_SUM * effort, seed), best, key=_heaviness)
    found = Smallest(best, least, 0, not weight_sizes(best))
    # Where the count is out of reach, so is the harder question of the weights.
    if found.least_total or least < len(best.latches) or not searchable(least):
        return found
    return _lighten(machine, grid, found, effort, seed)


def _heaviness(network: Network) -> tuple[int, int]:
    sizes = weight_sizes(network)
    return max(sizes, default=0), sum(sizes)


def _lighten(machine: Machine, grid: Grid, known: Smallest, effort: float, seed: int) -> Smallest:
    """Raise the bound on the weights until a network fits under it, then lower their sum."""
    heaviest, least, largest = _heaviness(known.network)[0], 1, 1
    while largest <= heaviest:
        log.info("are weights up to %d enough?", largest)
        networks = Networks(machine, grid, known.least_latches, largest)
        answer = solve(networks.model, _WORK_A_SIZE * effort, seed)
        if answer.found:
            networks.minimise_weights(answer.solver)
            lighter = solve(networks.model, _WORK_A_SUM * effort, seed)
            network = networks.network((lighter if lighter.found else answer).solver)
            best = min(network, known.network, key=_heaviness)
            return Smallest(best, known.least_latches, least, lighter.proved and best is network)
        least = largest + 1 if answer.proved else least
        largest = largest + 1 if answer.proved else 2 * largest
    return known._replace(least_weight=least)


def _merged(grid: Grid) -> Grid:
    """With one column for all the input classes that act alike in every state."""
    effects: list[list[Cell]] = [[] for _ in grid.columns]
    for cell in grid.cells:
        effects[cell.column].append(cell._replace(column=0))
    alike: dict[tuple[Cell, ...], WordSet] = {}
    for words, cells in zip(grid.columns, map(tuple, effects), strict=True):
        alike[cells] = alike.get(cells, NOTHING) | words
    merged = [cell._replace(column=k) for k, column in enumerate(alike) for cell in column]
    return Grid(grid.states, list(alike.values()), grid.exclusive, merged)


def claims(result: Smallest) -> tuple[str, ...]:
    """Sentences that say what was proved, and over which networks."""
    latches, sizes = len(result.network.latches), weight_sizes(result.network)
    largest = max(sizes, default=0)
    if latches == result.least_latches:
        count = f"Proved: no network has fewer latches than this one's {latches}."
    else:
        count = (
            f"The effort ran out: the best network found has {latches} latches, and at least "
            f"{result.least_latches} are needed (proved). A larger --effort searches further."
        )
    if largest > result.least_weight:
        bound = f"at least {result.least_weight} is needed" if result.least_weight > 1 else "not proved least"
    else:
        bound = "proved least for so many latches"
    total = "proved least for that largest weight" if result.least_total else "not proved least"
    return (
        count,
        f"At ε = 0 and biases aside, its largest weight is {largest} ({bound}), "
        f"and the weights' sizes add up to {sum(sizes)} ({total}).",
        "The proofs range over first-order, single-layer networks of hard limiters with an output layer, "
        "in which neurons read the latches and a line for each input class but the first, and each state has "
        "any number of codes of its own. The latch count holds for real weights, the rest for integers.",
    )
