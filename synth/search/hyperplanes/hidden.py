"""A hidden layer for the functions that no single hyperplane gives.

Any function is an OR of cubes, and a cube is a threshold gate. Cubes then share a gate where one
hyperplane parts them all from the other side.
"""

from collections.abc import Sequence

from synth.errors import InputError
from synth.model import wordsets
from synth.model.network import Unit, any_of
from synth.model.words import MAX_WORD_BITS, Cube
from synth.search.hyperplanes.separation import Hyperplane, Separation

_POINTS = 40_000
"""The budget for merging at effort 1. Each fit costs its number of cubes, and `_OVERHEAD` more."""
_OVERHEAD = 60


def unit_of(name: str, plane: Hyperplane, signals: Sequence[str]) -> Unit:
    terms = zip(plane.weights, signals, strict=True)
    return Unit(name, plane.bias, tuple((weight, (signal,)) for weight, signal in terms if weight))


class HiddenLayer:
    """`units` collects the hidden units, which all gates share."""

    def __init__(self, effort: float, seed: int) -> None:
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
        units = (unit_of("", plane, signals) for plane in planes)
        return any_of(name, [(self._named.setdefault(u, f"h{len(self._named)}"),) for u in units], negated)

    def _merged(self, cubes: list[Cube], against: list[Cube], bits: int) -> list[Hyperplane]:
        groups: list[tuple[list[Cube], Separation | None]] = []
        for cube in cubes:
            for k, (group, _) in enumerate(groups if self._budget > 0 else ()):
                self._budget -= len(against) + _OVERHEAD
                if (separation := Separation([*group, cube], against, bits)).possible:
                    groups[k] = [*group, cube], separation
                    break
            else:
                groups.append(([cube], None))
        return [
            _conjunction(group[0], bits) if fit is None else fit.hyperplane(self._effort / 8, self._seed)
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
