"""A component's statements as one Verilog module, in the order in which they were written."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from amaranth.hdl import Const, Fragment, Signal, Value
from amaranth.lib import wiring

from hdl.verilog.clocked import always_blocks
from hdl.verilog.expressions import Expressions
from hdl.verilog.layout import wrapped
from hdl.verilog.names import Names
from hdl.verilog.statements import Write, settled, writes_of

COMMENT = "slrnn_comment"
"""A signal attribute: text for the end of its line. Pass users' text through `quoted`."""
SECTION = "slrnn_section"
"""A signal attribute: a heading to put before it."""


class KeptApart(wiring.Component):
    """A combinational component that stays a module of its own, whose boundary synthesis must keep."""

    module_suffix = "part"


class Constant(NamedTuple):
    name: str
    bits: int
    value: int
    comment: str


def convert(
    component: wiring.Component, name: str, header: Iterable[str] = (), constants: Sequence[Constant] = ()
) -> str:
    """Top module `name`, with `clk` and `rst` for the `sync` domain; sub-components are flattened.

    A port is named by its path in the signature, joined by underscores.
    """
    helpers: dict[str, str] = {}
    top = _Module(component, Fragment.get(component, None), name, helpers).text(constants, clocked=True)
    parts = [f"(* keep_hierarchy *)\nmodule {helper}{text}" for text, helper in helpers.items()]
    comment = "".join(f"// {line}".rstrip() + "\n" for line in header)
    return "\n".join([comment, f"module {name}{top}", *parts])


def _declaration(kind: str, value: Value, name: str) -> str:
    width, signed = len(value), value.shape().signed
    return f"{kind} {'signed ' * signed}{f'[{width - 1}:0] ' * (width > 1)}{name}"


class _Module:
    def __init__(
        self, component: wiring.Component, fragment: Fragment, top: str, helpers: dict[str, str]
    ) -> None:
        self._top, self._helpers = top, helpers
        self._identifiers = Names("clk", "rst")
        self._expressions = Expressions(self._use, self._wire_for)
        self._lines: list[str] = []
        # Signals compare as hardware does, so they are keyed by their unique number.
        self._names: dict[int, str] = {}
        self._combinational: dict[int, tuple[Signal, list[Write]]] = {}
        self._registers: dict[int, Signal] = {}
        self._clocked: list[Any] = []
        self._instances: list[tuple[KeptApart, Fragment]] = []
        self._ports = _ports(component)
        self._gather(fragment)
        self._driven = {*self._combinational, *self._registers}
        self._driven.update(s.duid for part, _ in self._instances for _, s, is_out in _ports(part) if is_out)

    def _gather(self, fragment: Fragment) -> None:
        if type(fragment) is not Fragment or set(fragment.statements) - {"comb", "sync"}:
            raise NotImplementedError("can print only plain logic in the comb and sync domains")
        for signal, write in writes_of(fragment.statements.get("comb", ())):
            self._combinational.setdefault(signal.duid, (signal, []))[1].append(write)
        self._registers |= {
            signal.duid: signal for signal, _ in writes_of(fragment.statements.get("sync", ()))
        }
        if "sync" in fragment.statements:
            self._clocked.append(fragment.statements["sync"])
        for child, _, _ in fragment.subfragments:
            if child.origins and isinstance(child.origins[0], KeptApart):
                self._instances.append((child.origins[0], child))
            else:
                self._gather(child)

    def text(self, constants: Sequence[Constant] = (), clocked: bool = False) -> str:
        """All that follows the module's name."""
        ports = ["input  wire clk", "input  wire rst"] * clocked + [self._port(*port) for port in self._ports]
        for name, bits, value, comment in constants:
            literal = self._expressions.text(Const(value, bits), bits)
            self._lines.append(
                f"  localparam [{bits - 1}:0] {self._identifiers.fresh(name)} = {literal};  // {comment}"
            )
        for signal in self._registers.values():
            if signal.duid not in self._names:
                self._declare("reg", signal, self._start(signal))
        inlined = {s.duid for part, _ in self._instances for _, s, is_output in _ports(part) if not is_output}
        for signal, writes in self._combinational.values():
            if signal.duid not in inlined:
                self._drive(signal, settled(signal, writes))
        for _, signal, is_output in self._ports:
            if is_output and signal.duid not in self._driven:
                self._drive(signal, Const(signal.init, signal.shape()))
        for part, fragment in self._instances:
            self._instantiate(part, fragment)
        for statements in self._clocked:
            # Listed first, since printing an expression may itself add a line.
            blocks = list(always_blocks(statements, self._expressions))
            self._lines += blocks
        heading = ",\n".join(f"  {port}" for port in ports)
        return "\n".join([" (", heading, ");", *self._lines, "endmodule\n"])

    def _port(self, name: str, signal: Signal, is_output: bool) -> str:
        self._names[signal.duid] = self._identifiers.fresh(name)
        if signal.duid in self._registers:
            return _declaration("output reg ", signal, name) + self._start(signal)
        return _declaration("output wire" if is_output else "input  wire", signal, name)

    def _start(self, signal: Signal) -> str:
        return f" = {self._expressions.initial(signal)}"

    def _line(self, text: str, signal: Signal) -> None:
        if SECTION in signal.attrs:
            self._lines += ["", f"  // {signal.attrs[SECTION]}"]
        comment = f"  // {signal.attrs[COMMENT]}" if COMMENT in signal.attrs else ""
        self._lines.append(wrapped(f"  {text};") + comment)

    def _declare(self, kind: str, signal: Signal, rest: str) -> None:
        self._names[signal.duid] = self._identifiers.fresh(signal.name)
        own = {key: value for key, value in signal.attrs.items() if key not in (COMMENT, SECTION)}
        marks = "".join(
            f'(* {k} = "{v}" *) ' if isinstance(v, str) else f"(* {k} = {int(v)} *) " for k, v in own.items()
        )
        self._line(marks + _declaration(kind, signal, self._names[signal.duid]) + rest, signal)

    def _use(self, signal: Signal) -> str:
        if signal.duid not in self._names:
            self._declare("wire", signal, "" if signal.duid in self._driven else self._start(signal))
        return self._names[signal.duid]

    def _wire_for(self, value: Value) -> str:
        text, name = self._expressions.text(value, len(value)), self._identifiers.fresh("bits")
        self._lines.append(wrapped(f"  {_declaration('wire', value, name)} = {text};"))
        return name

    def _drive(self, signal: Signal, value: Value) -> None:
        text = self._expressions.text(value, len(signal))
        if signal.duid in self._names:
            self._lines.append(wrapped(f"  assign {self._names[signal.duid]} = {text};"))
        else:
            self._declare("wire", signal, f" = {text}")

    def _instantiate(self, part: KeptApart, fragment: Fragment) -> None:
        text = _Module(part, fragment, self._top, self._helpers).text()
        helper = self._helpers.setdefault(text, f"{self._top}_{part.module_suffix}{len(self._helpers) or ''}")
        connections = []
        for name, signal, is_output in _ports(part):
            value = signal if is_output else settled(*self._combinational.get(signal.duid, (signal, [])))
            connections.append(f".{name}({self._expressions.text(value, len(signal))})")
        self._lines.append(
            wrapped(f"  {helper} {self._identifiers.fresh(part.module_suffix)} ({', '.join(connections)});")
        )


def _ports(component: wiring.Component) -> list[tuple[str, Signal, bool]]:
    """Each port's name and signal, and whether it is an output."""
    return [
        ("_".join(map(str, path)), Value.cast(signal), member.flow == wiring.Out)
        for path, member, signal in component.signature.flatten(component)
    ]
