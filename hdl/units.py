"""A network's units as combinational logic."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import partial
from typing import Literal

from amaranth.hdl import Cat, Const, Module, Signal, Value

from hdl.folded import folded, simple_gate
from hdl.luts import lut_inputs, private_copies
from hdl.neuron import accumulator
from hdl.verilog import COMMENT, SECTION, is_identifier, quoted
from synth.analysis.exclusion import Exclusion
from synth.model.network import Contents, Network, Unit, split_factor

Neurons = Literal["accumulator", "folded"]
SHARED_FACTORS = 4


def _product(factors: tuple[str, ...], values: Mapping[str, Value]) -> Value:
    bits = [values[name] if level else ~values[name] for name, level in map(split_factor, factors)]
    return bits[0] if len(bits) == 1 else bits[0] & bits[1] if len(bits) == 2 else Cat(bits).all()


class Units:
    """Builds units in order. `values` holds every input bit, latch and unit so far, by name."""

    def __init__(
        self, m: Module, network: Network, values: Mapping[str, Value], contents: Sequence[Contents] | None
    ) -> None:
        self.values = dict(values)
        self._m, self._network = m, network
        self._exclusion = Exclusion(network, contents)
        self._products: dict[tuple[str, ...], Value] = {(): Const(1)}
        self._recurrent, self._outputs = {latch.next for latch in network.latches}, set(network.output_units)
        self._latches = {latch.name for latch in network.latches}
        self._wires: dict[str, dict[Hashable, Value]] = defaultdict(dict)
        self._section = ""
        self._lut_inputs = lut_inputs(network)
        self._left_to_pins: set[str] = set()
        if mapping := network.mapping:
            read = self._outputs.union(mapping.unit_names(), *(unit.reads() for unit in network.units))
            self._left_to_pins = self._recurrent - read
            self._recurrent = mapping._replace(kept=()).unit_names()

    def add(self, unit: Unit, neurons: Neurons, epsilon: int = 0, error: Value | None = None) -> None:
        if unit.name in self._left_to_pins:
            return
        plain = is_identifier(unit.name) and not re.fullmatch(r"s\d+", unit.name)
        name = unit.name if plain else f"u{len(self.values)}"
        attrs = self._notes(unit, plain)
        fires = None
        if neurons == "folded":
            product: Callable[[tuple[str, ...]], Value] = self.product
            if reads := self._lut_inputs.get(unit.name):
                product = partial(_product, values=private_copies(self._m, name, reads, self.values))
            fires = simple_gate(unit.bias, [(w, product(factors)) for w, factors in unit.terms if w])
        if fires is None:
            groups = self._exclusion.operands(unit)
            select = self._any if len(groups) == 1 else self._any_wired
            operands = [{weight: select(products) for weight, products in group.items()} for group in groups]
            if neurons == "folded":
                fires = folded(self._m, unit.bias, operands, name=f"{name}_part")
            else:
                fires = accumulator(
                    self._m,
                    unit.bias,
                    operands,
                    name=f"{name}_sum",
                    epsilon=epsilon,
                    error=error,
                    attrs=attrs,
                )
                attrs = {}
        self.values[unit.name] = Signal(name=name, attrs=attrs)
        self._m.d.comb += self.values[unit.name].eq(fires)

    def product(self, factors: tuple[str, ...]) -> Value:
        if factors not in self._products:
            self._products[factors] = _product(factors, self.values)
        return self._products[factors]

    def _any(self, products: Iterable[tuple[str, ...]]) -> Value:
        """A first factor that several products share is taken out, which makes a large table far smaller."""
        rests: dict[tuple[str, ...], list[tuple[str, ...]]] = defaultdict(list)
        for factors in products:
            rests[factors[:1]].append(factors[1:])
        return Cat(
            self.product(first + group[0])
            if len(group) == 1 and len(group[0]) < SHARED_FACTORS
            else self.product(first) & Cat(map(self._shared, group)).any()
            for first, group in rests.items()
        ).any()

    def _any_wired(self, products: Sequence[tuple[str, ...]]) -> Value:
        """A first-order network reads a split state's many latches in many units; they share one wire."""
        if len(products) < SHARED_FACTORS:
            return self._any(products)
        return self._wire("among", tuple(products), lambda: self._any(products))

    def _shared(self, factors: tuple[str, ...]) -> Value:
        """A product of many latches, such as a dense state code, gets one wire for all its uses."""
        names = (name for name, _ in map(split_factor, factors))
        if len(factors) < SHARED_FACTORS or not self._latches.issuperset(names):
            return self.product(factors)
        return self._wire("code", factors, lambda: self.product(factors))

    def _wire(self, prefix: str, key: Hashable, value: Callable[[], Value]) -> Value:
        """One numbered wire for each key, driven at its first use."""
        wires = self._wires[prefix]
        if key not in wires:
            wires[key] = Signal(name=f"{prefix}{len(wires)}")
            self._m.d.comb += wires[key].eq(value())
        return wires[key]

    def _notes(self, unit: Unit, keeps_name: bool) -> dict[str, str]:
        notes = {} if keeps_name else {COMMENT: f"unit {quoted(unit.name)}"}
        if unit.name in self._recurrent:
            section = "The recurrent layer"
        elif unit.name in self._outputs:
            section = "The output layer"
        else:
            section = "The input decoder" if unit.name in self._network.decoder else "Hidden units"
        if section != self._section:
            notes[SECTION] = self._section = section
        return notes
