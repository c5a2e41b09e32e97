"""A generated core, as the later stages see it."""

from dataclasses import dataclass
from typing import Literal

from synth.errors import InputError

MAX_STRIDE = 16


def check_stride(stride: int) -> None:
    if not 1 <= stride <= MAX_STRIDE:
        raise InputError(f"stride must be from 1 to {MAX_STRIDE}, not {stride}")


@dataclass(frozen=True, kw_only=True)
class Core:
    """Verilog text with top module `name`, and the facts needed to connect it.

    A step core has `clk, rst, en, i, o`, and `state` if `state_bits` is not 0. With
    `registered_outputs`, a clock with `en` high also stores what `o` would have shown, and `o`
    shows that until the next one; reset clears it. A stream core has the AXI4-Stream ports, takes
    `stride` bytes a beat and gives `output_bits` verdicts `latency` clocks after a string's last beat.
    """

    name: str
    verilog: str
    kind: Literal["step", "stream"]
    input_bits: int
    output_bits: int
    moore: bool
    registered_outputs: bool = False
    state_bits: int = 0
    stride: int = 1
    latency: int = 0
