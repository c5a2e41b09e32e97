"""The units that turn the input word into one signal for each guard."""

from collections.abc import Sequence

from synth.model import wordsets
from synth.model.machine import Machine
from synth.model.network import Unit, any_of, input_factors
from synth.model.words import Cube, Guard
from synth.model.wordsets import WordSet

MERGE_UP_TO = 5000
"""Moves. Merged guards make less logic, but each new one costs a cover and a unit."""


class Decoder:
    """Adds a unit the first time that a set of words is asked for; `units` lists them."""

    def __init__(self, machine: Machine) -> None:
        self.units: list[Unit] = []
        self._inputs = machine.inputs
        self._merging = machine.inputs.symbols is None and sum(map(len, machine.moves)) <= MERGE_UP_TO
        self._factors: dict[WordSet, tuple[str, ...]] = {wordsets.EVERYTHING: ()}
        # One-hot inputs are already the paper's input signals.
        if (codes := machine.inputs.codes) and all(code.bit_count() == 1 for code in codes):
            for code in codes:
                words = wordsets.of_cube(Cube.exact(code, machine.inputs.bits))
                self._factors[words] = input_factors(Cube(code, code))

    def factors(self, words: WordSet) -> tuple[str, ...]:
        """At most one factor, high on exactly these words: none if they are all the words."""
        if words not in self._factors:
            guard = _without_overlap(wordsets.guard_for(words))
            products = [input_factors(cube) for cube in guard.cubes]
            if not guard.negated and len(products) == 1 and len(products[0]) == 1:
                self._factors[words] = products[0]
            else:
                self.units.append(any_of(self._name(guard), products, guard.negated))
                self._factors[words] = (self.units[-1].name,)
        return self._factors[words]

    def alternatives(self, guards: Sequence[Guard]) -> list[tuple[str, ...]]:
        """Factors that exclude each other and together stand for guards that do not overlap."""
        sets = [wordsets.of_guard(guard) for guard in guards]
        if len(sets) > 1:
            merged = wordsets.union(sets)
            if self._merging or merged.valid():
                sets = [merged]
        return [self.factors(words) for words in sets]

    def _name(self, guard: Guard) -> str:
        """`x5` is high on the symbol with the word 5; any other guard is numbered as it comes."""
        if self._inputs.symbols and not guard.negated and len(guard.cubes) == 1:
            care, value = guard.cubes[0]
            if care == (1 << self._inputs.bits) - 1:
                return f"x{value}"
        return f"g{len(self.units)}"


def _without_overlap(guard: Guard) -> Guard:
    """Cubes that exclude each other need no adder, which is worth a few more of them."""
    if len(guard.cubes) > 64:
        return guard
    apart: list[Cube] = []
    for cube in sorted(guard.cubes, key=lambda cube: cube.care.bit_count()):
        pieces = [cube]
        for earlier in apart:
            pieces = [rest for piece in pieces for rest in piece.without(earlier)]
            if len(apart) + len(pieces) > 3 * len(guard.cubes) + 4:
                return guard
        apart += pieces
    return Guard(tuple(apart), guard.negated)
