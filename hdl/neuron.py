"""The hard-limiter neuron in its accumulator form."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from amaranth.hdl import Const, Module, Mux, Shape, Signal, Value, signed

Operand = Mapping[int, Value]
"""For each weight, the bit that selects it. At most one is high; with none, the operand is 0."""


def sum_shape(lowest: int, highest: int) -> Shape:
    """The narrowest signed word that holds every sum in the range."""
    return signed(max(2, Shape.cast(range(min(lowest, -1), max(highest, 0) + 1)).width))


def sum_range(bias: int, operands: Sequence[Operand]) -> tuple[int, int]:
    lowest = sum(min(0, *operand) for operand in operands)
    highest = sum(max(0, *operand) for operand in operands)
    return bias + lowest, bias + highest


def hard_limiter(total: Value) -> Value:
    """Eq. 5: high unless the sign bit is."""
    return total >= 0


def accumulator(
    m: Module,
    bias: int,
    operands: Sequence[Operand],
    *,
    name: str,
    epsilon: int,
    error: Value | None = None,
    attrs: Mapping[str, Any] | None = None,
) -> Value:
    """Add the signal `name` that holds the sum, and return the neuron's output. Combinational.

    The sum is wide enough for an `error` of up to ±`epsilon` on top of any choice of operands.
    """
    lowest, highest = sum_range(bias, operands)
    shape = sum_shape(lowest - epsilon, highest + epsilon)
    addends = [Const(bias, shape)]
    for operand in operands:
        choices = [
            Mux(select, Const(weight, sum_shape(weight, weight)), Const(0, signed(1)))
            for weight, select in operand.items()
        ]
        addends.append(_balanced(choices, Value.__or__))
    total = Signal(shape, name=name, attrs=attrs)
    m.d.comb += total.eq(_balanced(addends if error is None else [*addends, error], Value.__add__))
    return hard_limiter(total)


def _balanced(values: Sequence[Value], join: Callable[[Value, Value], Value]) -> Value:
    if len(values) == 1:
        return values[0]
    half = (len(values) + 1) // 2
    return join(_balanced(values[:half], join), _balanced(values[half:], join))
