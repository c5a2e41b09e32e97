"""A recurrent network of threshold gates with integer weights."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import gcd
from typing import NamedTuple

from synth.model.alphabet import Alphabet
from synth.model.words import Cube

Term = tuple[int, tuple[str, ...]]
"""A weight and the factors that it multiplies. A factor names an input bit (`i0` is the least
significant), a latch or an earlier unit; a leading `!` complements it."""

Contents = frozenset[int]
"""What a latch bank holds, as the indices of the latches that are high."""

_SplitTerm = tuple[int, list[str], list[str]]
"""A weight, the signals that must be high, and those that must be low."""

REMEMBERED_STEPS = 1 << 16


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

    def scaled(self, epsilon: int) -> Network:
        """The same function with every sum at least `epsilon`, or at most `-epsilon - 1` (c3b)."""
        gain = 2 * epsilon + 1
        units = (
            Unit(name, gain * bias + epsilon, tuple([(gain * weight, factors) for weight, factors in terms]))
            for name, bias, terms in self.units
        )
        return replace(self, units=tuple(units)) if epsilon else self

    def pruned(self) -> Network:
        """Without the units that no latch and no output depends on."""
        needed = {*self.output_units, *(latch.next for latch in self.latches)}
        needed |= self.mapping.unit_names() if self.mapping else set()
        for unit in reversed(self.units):
            if unit.name in needed:
                needed |= unit.reads()
        return replace(self, units=tuple(unit for unit in self.units if unit.name in needed))

    @cached_property
    def _wiring(self) -> _Wiring:
        return _Wiring(self)

    def step(self, contents: Contents, word: int) -> Step:
        """The next contents, the output word while `word` is presented, and every unit's sum."""
        wiring, live = self._wiring, defaultdict(list)
        for latch in (None, *contents):
            for unit, term in wiring.terms_needing.get(latch, ()):
                live[unit].append(term)
        high = {self.latches[k].name for k in contents}.union(wiring.firing_at_rest)
        high.update(name for bit, name in enumerate(self.input_names) if word >> bit & 1)
        sums = wiring.biases.copy()
        for unit in sorted(live):
            sums[unit] += sum(
                [w for w, up, down in live[unit] if high.issuperset(up) and high.isdisjoint(down)]
            )
            (high.add if sums[unit] >= 0 else high.discard)(self.units[unit].name)
        following = frozenset(latch for name in high for latch in wiring.latches_fed.get(name, ()))
        return Step(following, sum((name in high) << k for k, name in enumerate(self.output_units)), sums)

    def stepper(self) -> Callable[[Contents, int], tuple[Contents, int]]:
        """`step` without the sums, which remembers its latest answers."""
        return lru_cache(REMEMBERED_STEPS)(lambda contents, word: self.step(contents, word)[:2])

    def run(self, words: Sequence[int]) -> list[Cube]:
        """The outputs, as `Machine.run` gives them."""
        contents, outputs, step = self.start, [], self.stepper()
        for word in [*words, 0] if self.moore else words:
            contents, output = step(contents, word)
            outputs.append(Cube.exact(output, self.outputs.bits))
        return outputs


class _Wiring:
    """Each term is filed under a latch that it needs high, or else under None.

    So a step of a one-hot network visits only one state's terms.
    """

    def __init__(self, network: Network) -> None:
        self.biases = [unit.bias for unit in network.units]
        self.firing_at_rest = [unit.name for unit in network.units if unit.bias >= 0]
        self.latches_fed: dict[str, list[int]] = defaultdict(list)
        number = {}
        for k, latch in enumerate(network.latches):
            number[latch.name] = k
            self.latches_fed[latch.next].append(k)
        self.terms_needing: dict[int | None, list[tuple[int, _SplitTerm]]] = defaultdict(list)
        for k, unit in enumerate(network.units):
            for weight, factors in unit.terms:
                up = [text for text in factors if text[0] != "!"]
                down = [text[1:] for text in factors if text[0] == "!"]
                needed = next((number[name] for name in up if name in number), None)
                self.terms_needing[needed].append((k, (weight, up, down)))
