"""A recurrent network of threshold gates with integer weights."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import gcd
from typing import NamedTuple

from synth.model.alphabet import Alphabet
from synth.model.words import Cube

Term = tuple[int, tuple[str, ...]]
"""A weight and the factors that it multiplies. A factor names an input bit (`i0` is the least
significant), a latch or an earlier unit; a leading `!` complements it."""

Contents = frozenset[int]
"""What a latch bank holds, as the indices of the latches that are high."""


def factor(name: str, level: bool) -> str:
    return name if level else f"!{name}"


def split_factor(text: str) -> tuple[str, bool]:
    return (text[1:], False) if text[0] == "!" else (text, True)


def input_factors(cube: Cube) -> tuple[str, ...]:
    return tuple(factor(f"i{bit}", level) for bit, level in cube.literals())


class Unit(NamedTuple):
    """Fires when `bias + Σ weight · Π factors ≥ 0`."""

    name: str
    bias: int
    terms: tuple[Term, ...]

    def reads(self) -> set[str]:
        return {text.removeprefix("!") for _, factors in self.terms for text in factors}

    def nearest_sums(self) -> list[int]:
        """No sum lies nearer to the threshold than these: sums differ by the weights' common divisor."""
        spacing = gcd(*(weight for weight, _ in self.terms))
        return [self.bias % spacing - spacing, self.bias % spacing] if spacing else [self.bias]


def any_of(name: str, products: Iterable[tuple[str, ...]], negated: bool = False) -> Unit:
    """The unit that fires when one of the products holds; or, if `negated`, when none does."""
    distinct = dict.fromkeys(products)
    if () in distinct:
        return Unit(name, -negated, ())
    return Unit(name, negated - 1, tuple((-1 if negated else 1, product) for product in distinct))


class Latch(NamedTuple):
    """Starts at `init`, and takes the value of the unit `next` at each step."""

    name: str
    init: int
    next: str


class Mapping(NamedTuple):
    """How a folded network lies in 4-input LUTs and flip-flops. It changes no behaviour.

    Each unit in `kept` is one LUT. A step leaves the latches alone unless `advance` fires; then they
    return to their start if `restart` fires, and else take the units in `loads`. The latches' `next`
    units say the same.
    """

    kept: tuple[str, ...]
    loads: tuple[str, ...]
    advance: str | None = None
    restart: str | None = None

    def unit_names(self) -> set[str]:
        return {*self.kept, *self.loads, *filter(None, (self.advance, self.restart))}


class Step(NamedTuple):
    contents: Contents
    output: int
    sums: list[int]


@dataclass(frozen=True, kw_only=True)
class Network:
    """`units` are in the order of evaluation; `output_units` name them, least significant first."""

    inputs: Alphabet
    outputs: Alphabet
    moore: bool
    latches: tuple[Latch, ...]
    units: tuple[Unit, ...]
    output_units: tuple[str, ...]
    mapping: Mapping | None = None

    @cached_property
    def start(self) -> Contents:
        return frozenset(k for k, latch in enumerate(self.latches) if latch.init)

    @cached_property
    def input_names(self) -> tuple[str, ...]:
        return tuple(f"i{bit}" for bit in range(self.inputs.bits))

    @cached_property
    def decoder(self) -> frozenset[str]:
        """The units that depend on input bits alone."""
        known = set(self.input_names)
        for unit in self.units:
            if all(text.removeprefix("!") in known for _, factors in unit.terms for text in factors):
                known.add(unit.name)
        return frozenset(known.difference(self.input_names))

    @cached_property
    def order(self) -> int:
        """The length of the longest product outside the decoder."""
        inner = (unit for unit in self.units if unit.name not in self.decoder)
        return max((len(factors) for unit in inner for _, factors in unit.terms), default=1)

    @cached_property
    def single_layer(self) -> bool:
        recurrent = {latch.next for latch in self.latches}
        direct = {*self.input_names, *self.decoder, *(latch.name for latch in self.latches)}
        readable = direct | recurrent
        return all(unit.reads() <= (direct if unit.name in recurrent else readable) for unit in self.units)

    def scaled(self, epsilon: int) -> "Network":
        """The same function with every sum at least `epsilon`, or at most `-epsilon - 1` (c3b)."""
        gain = 2 * epsilon + 1
        units = (
            Unit(name, gain * bias + epsilon, tuple([(gain * weight, factors) for weight, factors in terms]))
            for name, bias, terms in self.units
        )
        return replace(self, units=tuple(units)) if epsilon else self

    def pruned(self) -> "Network":
        """Without the units that no latch and no output depends on."""
        needed = {*self.output_units, *(latch.next for latch in self.latches)}
        needed |= self.mapping.unit_names() if self.mapping else set()
        for unit in reversed(self.units):
            if unit.name in needed:
                needed |= unit.reads()
        return replace(self, units=tuple(unit for unit in self.units if unit.name in needed))

    def step(self, contents: Contents, word: int) -> Step:
        """The next contents, the output word while `word` is presented, and every unit's sum."""
        true = {factor(name, bool(word >> bit & 1)) for bit, name in enumerate(self.input_names)}
        true.update(factor(latch.name, k in contents) for k, latch in enumerate(self.latches))
        sums = []
        for name, bias, terms in self.units:
            sums.append(bias + sum([weight for weight, factors in terms if true.issuperset(factors)]))
            true.add(factor(name, sums[-1] >= 0))
        following = frozenset(k for k, latch in enumerate(self.latches) if latch.next in true)
        return Step(following, sum((name in true) << k for k, name in enumerate(self.output_units)), sums)

    def run(self, words: Sequence[int]) -> list[Cube]:
        """The outputs, as `Machine.run` gives them."""
        contents, outputs = self.start, []
        for word in [*words, 0] if self.moore else words:
            contents, output, _ = self.step(contents, word)
            outputs.append(Cube.exact(output, self.outputs.bits))
        return outputs
