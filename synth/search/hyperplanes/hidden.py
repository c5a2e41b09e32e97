"""A hidden layer for the functions that no single hyperplane gives.

Any function is an OR of cubes, and a cube is a threshold gate. Cubes then share a gate where one
hyperplane parts them all from the other side.
"""

from synth.errors import InputError
from synth.model import wordsets
from synth.model.network import Unit, any_of
from synth.model.words import MAX_WORD_BITS, Cube
from synth.search.hyperplanes.separation import Hyperplane, Points, Separation

_POINTS = 40_000
"""The budget for merging at effort 1. Each fit costs its number of cubes, and `_OVERHEAD` more."""
_OVERHEAD = 60


class HiddenLayer:
    """`units` collects the hidden units, which all gates share."""

    def __init__(self, effort: float, seed: int) -> None:
        self.connections = 0
        self._named: dict[Unit, str] = {}
        self._effort, self._seed, self._budget = effort, seed, _POINTS * effort

    @property
    def units(self) -> list[Unit]:
        return [unit._replace(name=name) for unit, name in self._named.items()]

    def gate(self, name: str, high: list[Cube], low: list[Cube], signals: list[str]) -> Unit:
        """The unit that fires on `high` and not on `low`. Bits beyond `signals` are dropped."""
        bits = len(signals)
        every = (1 << bits) - 1
        high, low = ([Cube(care & every, value & every) for care, value in side] for side in (high, low))
        rising, falling = _primes(high, low, bits), _primes(low, high, bits)
        negated = len(falling) < len(rising)
        planes = self._merged(falling, high, bits) if negated else self._merged(rising, low, bits)
        return any_of(name, [(self._name(plane.unit("", signals)),) for plane in planes], negated)

    def _name(self, unit: Unit) -> str:
        if unit not in self._named:
            self._named[unit] = f"h{len(self._named)}"
            self.connections += len(unit.terms)
        return self._named[unit]

    def _merged(self, cubes: list[Cube], against: list[Cube], bits: int) -> list[Hyperplane]:
        points, others = Points([*cubes, *against], bits), range(len(cubes), len(cubes) + len(against))
        groups: list[tuple[list[int], Separation | None]] = []
        for cube in range(len(cubes)):
            for k, (group, _) in enumerate(groups if self._budget > 0 else ()):
                self._budget -= len(against) + _OVERHEAD
                if (separation := Separation(points, [*group, cube], others)).possible:
                    groups[k] = [*group, cube], separation
                    break
            else:
                groups.append(([cube], None))
        return [
            _conjunction(cubes[group[0]], bits)
            if fit is None
            else fit.hyperplane(self._effort / 8, self._seed)
            for group, fit in groups
        ]


def _conjunction(cube: Cube, bits: int) -> Hyperplane:
    weights = tuple(2 * (cube.value >> k & 1) - (cube.care >> k & 1) for k in range(bits))
    return Hyperplane(-cube.value.bit_count(), weights)


def _primes(cubes: list[Cube], against: list[Cube], bits: int) -> list[Cube]:
    """Fewer and wider cubes that still avoid `against`, where there are such."""
    if bits > MAX_WORD_BITS:
        return cubes
    wanted, avoided = (wordsets.union(map(wordsets.of_cube, side)) for side in (cubes, against))
    try:
        return list(wordsets.cover(wanted, ~avoided, limit=len(cubes)))
    except InputError:
        return cubes
