"""Amaranth values as Verilog expressions of an exact width.

Amaranth's operators never overflow, while Verilog's take their width from their surroundings. The low
bits of a sum or a bitwise result depend only on the operands' low bits, so the width that is wanted
is pushed down to the leaves, and extended or cut there.
"""

from collections.abc import Callable

from amaranth.hdl import Cat, ClockSignal, Const, Mux, ResetSignal, Signal, Value, unsigned
from amaranth.hdl._ast import Concat, Operator, Part, Slice, SwitchValue

SHORT_REDUCTION = 8
LONG_REDUCTION = 32
"""Longer ones are nested, since a simulator scans a whole reduction whenever one bit changes."""
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


def matches(test: Value, patterns: tuple[str, ...]) -> Value:
    """The condition of a case, plain where it comes from an `If`."""
    if len(patterns) == 1 and patterns[0].replace("-", "") == "1":
        bit = patterns[0][::-1].index("1")
        parts = test.parts if isinstance(test, Concat) else ()
        return parts[bit] if len(parts) == len(test) else test[bit]
    if len(patterns) == 1 and "-" not in patterns[0]:
        return test.as_unsigned() == Const(int(patterns[0], 2), len(test))
    return test.matches(*patterns)


class Expressions:
    """`name_of` names a signal; `wire_for` declares a wire that holds a value, and names that."""

    def __init__(self, name_of: Callable[[Signal], str], wire_for: Callable[[Value], str]) -> None:
        self._name_of, self._wire_for = name_of, wire_for

    def text(self, value: Value, width: int) -> str:
        return self._print(value, width)[0]

    def initial(self, signal: Signal) -> str:
        return self.text(Const(signal.init, signal.shape()), len(signal))

    def _operand(self, value: Value, width: int, beside: str = "") -> str:
        text, operator = self._print(value, width)
        associative = operator == beside and operator in ("&", "|", "^", "+")
        return f"({text})" if operator and not associative and not (operator == "~" and beside) else text

    def _print(self, value: Value, width: int) -> tuple[str, str]:
        """The text, and its outermost operator if it has one."""
        if isinstance(value, Signal) and len(value) == width:
            return self._name_of(value), ""
        if isinstance(value, Const):
            return _constant(value, width)
        if isinstance(value, SwitchValue):
            return self._choice(value, width)
        if isinstance(value, Operator):
            operator, operands = value.operator, value.operands
            if len(operands) == 2 and operator in ("+", "-", "*", "&", "|", "^"):
                sides = [self._operand(part, width, operator) for part in operands]
                return f" {operator} ".join(sides), operator
            if len(operands) == 1 and operator in ("-", "+"):
                return operator + self._operand(operands[0], width), "~"
        own = len(value)
        if own == 0:
            return f"{width}'d0", ""
        if width > own:
            top = self._bits(value, own - 1, own) if value.shape().signed else None
            padding = f"{width - own}'d0" if top is None else f"{{{width - own}{{{top}}}}}"
            return f"{{{padding}, {self.text(value, own)}}}", ""
        return (self._bits(value, 0, width), "") if width < own else self._whole(value)

    def _whole(self, value: Value) -> tuple[str, str]:
        if isinstance(value, ResetSignal | ClockSignal):
            return "rst" if isinstance(value, ResetSignal) else "clk", ""
        if isinstance(value, Slice):
            return self._bits(value.value, value.start, value.stop), ""
        if isinstance(value, Concat):
            parts = [part for part in reversed(value.parts) if len(part)]
            if len(parts) == 1:
                return self._print(parts[0], len(value))
            return "{" + ", ".join([self.text(part, len(part)) for part in parts]) + "}", ""
        if isinstance(value, Part):
            return self._part(value)
        if isinstance(value, Operator):
            return self._operator(value)
        raise NotImplementedError(f"cannot print {value!r} as Verilog")

    def _bits(self, value: Value, start: int, stop: int) -> str:
        if isinstance(value, Slice):
            return self._bits(value.value, value.start + start, value.start + stop)
        if stop - start == len(value):
            return self._operand(value, len(value))
        if isinstance(value, Const):
            return _constant(Const(value.value >> start, unsigned(stop - start)), stop - start)[0]
        name = self._name_of(value) if isinstance(value, Signal) else self._wire_for(value)
        return f"{name}[{start}]" if stop == start + 1 else f"{name}[{stop - 1}:{start}]"

    def _part(self, part: Part) -> tuple[str, str]:
        source, offset = part.value, part.offset
        if part.width == part.stride == 1 and len(source) == 1 << len(offset) and len(offset):
            name = self._name_of(source) if isinstance(source, Signal) else self._wire_for(source)
            return f"{name}[{self._unsigned(offset, len(offset))}]", ""
        return self._print(source >> (offset * part.stride), part.width)

    def _unsigned(self, value: Value, width: int) -> str:
        plain = isinstance(value, Signal | Const | Slice | Concat) and not value.shape().signed
        return self._operand(value, width) if plain else f"{{{self.text(value, width)}}}"

    def _signed(self, value: Value, width: int) -> str:
        if isinstance(value, Const):
            return self._operand(Const(value.value, range(-1, abs(value.value) + 1)), width, "?")
        plain = isinstance(value, Signal) and value.shape().signed and len(value) == width
        return self.text(value, width) if plain else f"$signed({self.text(value, width)})"

    def _operator(self, value: Operator) -> tuple[str, str]:
        operator, first = value.operator, value.operands[0]
        if operator in ("u", "s"):
            return self._print(first, len(first))
        if operator == "~":
            return "~" + self._operand(first, len(first)), "~"
        if operator in ("b", "r|", "r&", "r^"):
            return self._reduction("|" if operator == "b" else operator[1], first)
        if operator in _COMPARISONS:
            common = len(first | value.operands[1])
            signed = any(part.shape().signed for part in value.operands)
            side = self._operand if operator in ("==", "!=") else self._signed if signed else self._unsigned
            return f" {operator} ".join(side(part, common) for part in value.operands), operator
        if operator in ("<<", ">>"):
            amount = self._unsigned(value.operands[1], len(value.operands[1]))
            if operator == ">>" and first.shape().signed:
                return f"{{{self._signed(first, len(value))} >>> {amount}}}", ""
            return f"{self._operand(first, len(value))} {operator} {amount}", operator
        raise NotImplementedError(f"cannot print the operator {operator} as Verilog")

    def _reduction(self, gate: str, value: Value) -> tuple[str, str]:
        if len(value) <= 1:
            return self._print(value, 1) if len(value) else (f"1'b{int(gate == '&')}", "")
        if isinstance(value, Concat) and len(value.parts) == len(value) <= SHORT_REDUCTION:
            return f" {gate} ".join([self._operand(part, 1, gate) for part in value.parts]), gate
        if isinstance(value, Concat) and len(value.parts) > LONG_REDUCTION:
            reduce = {"|": Value.any, "&": Value.all, "^": Value.xor}[gate]
            starts = range(0, len(value.parts), LONG_REDUCTION)
            groups = (reduce(Cat(value.parts[k : k + LONG_REDUCTION])) for k in starts)
            return self._reduction(gate, Cat(groups))
        return gate + self._operand(value, len(value)), "reduction"

    def _choice(self, choice: SwitchValue, width: int) -> tuple[str, str]:
        cases, test = choice.cases, choice.test
        if len(cases) == 2 and cases[0][0] == ("0" * len(test),) and cases[1][0] is None:
            high, low = (self._operand(value, width, "?") for _, value in reversed(cases))
            return f"{self._operand(test if len(test) == 1 else test.bool(), 1, '?')} ? {high} : {low}", "?"
        result = Const(0)
        for patterns, value in reversed(cases):
            result = value if patterns is None else Mux(matches(test, patterns), value, result)
        return self._print(result, width)


def _constant(constant: Const, width: int) -> tuple[str, str]:
    value = constant.value
    if constant.shape().signed and width > 1 and -(1 << width - 1) <= value < 1 << width - 1:
        return (f"-{width}'sd{-value}", "~") if value < 0 else (f"{width}'sd{value}", "")
    value &= (1 << width) - 1
    return f"1'b{value}" if width == 1 else f"{width}'d{value}" if value < 256 else f"{width}'h{value:x}", ""
