"""The Verilog around a step core, which plays a batch of clocks for each call from cocotb."""

from collections.abc import Sequence
from typing import NamedTuple

from hdl.core import Core
from hdl.latches import latch_name
from hdl.step import ERROR_LANES
from sim.step.plan import Clock
from synth.model.network import Contents
from synth.model.words import bits_for

BATCH_BITS = 2048
"""The widest value that every simulator hands to cocotb."""
MAX_BATCH = 64
CONTENTS_FILE = "contents.hex"

# A bank can be too wide to hand over on each clock. So the harness holds a table of latch contents, and
# shows in `astray` the last latch, counted from 1, that differs from the row which is due.
TEMPLATE = """
module {top}(
  input wire go,
  input wire [{batch} * {driven} - 1:0] stimulus,
  output reg [{batch} * {seen} - 1:0] seen
);
  reg clk = 0, rst = 0, en = 0;
  reg [{inputs} - 1:0] i = 0;
  reg [{errors} - 1:0] error = 0;
  wire [{outputs} - 1:0] o;
  {name} core(.clk(clk), .rst(rst), .en(en), .i(i), .o(o){error_port});

  reg [{latches} - 1:0] contents [0:{rows} - 1];
  initial $readmemh("{contents_file}", contents);
  wire [{latches} - 1:0] held = {{{bank}}};
  reg [{latches} - 1:0] row;
  reg [{row_bits} - 1:0] due, resumed;
  reg [{astray_bits} - 1:0] astray;
  reg watched, spare = 0;
  integer k, latch;
  always @(go) if (go === 0 || go === 1) for (k = 0; k < {batch}; k = k + 1) begin
    {{error, i, resumed, due, watched, en, rst}} = stimulus[k * {driven} +: {driven}];
    row = contents[due];
    astray = 0;
    if (watched && held !== row)
      for (latch = 0; latch < {latches}; latch = latch + 1)
        if (held[latch] !== row[latch]) astray = latch + 1;
    if (resumed != 0) begin
      row = contents[resumed];
{loads}
    end
    #1 seen[k * {seen} +: {seen}] = {{astray, o}};
    clk = 1;
    #1 clk = 0;
  end
endmodule
"""
LOAD = "      if (held[{high}:{low}] !== row[{high}:{low}]) {{{group}}} <= row[{high}:{low}];"
LATCHES_A_LOAD = 32


class Seen(NamedTuple):
    """The output's bits, which may be x or z, and a latch that is wrong."""

    output: str
    astray: int | None


class Harness:
    """`contents` are those that the clocks number. `lane_bits` is 0 unless the core is instrumented."""

    def __init__(self, core: Core, latches: int, contents: Sequence[Contents], lane_bits: int) -> None:
        self._core, self._latches, self._contents, self._lane_bits = core, latches, contents, lane_bits
        self.top = f"{core.name}_bench"
        self._row_bits, self._astray_bits = bits_for(len(contents)), bits_for(latches + 1)
        self._error_bits = max(1, ERROR_LANES * lane_bits)
        self._driven_bits = 3 + 2 * self._row_bits + core.input_bits + self._error_bits
        self.seen_bits = core.output_bits + self._astray_bits
        self.batch = max(1, min(MAX_BATCH, BATCH_BITS // max(self._driven_bits, self.seen_bits)))

    def verilog(self) -> str:
        bank = [f"core.{latch_name(k)}" for k in range(self._latches)] or ["spare"]
        groups = {low: bank[low : low + LATCHES_A_LOAD] for low in range(0, len(bank), LATCHES_A_LOAD)}
        loads = (
            LOAD.format(low=low, high=low + len(group) - 1, group=", ".join(reversed(group)))
            for low, group in groups.items()
        )
        return TEMPLATE.format(
            top=self.top,
            name=self._core.name,
            batch=self.batch,
            driven=self._driven_bits,
            seen=self.seen_bits,
            inputs=self._core.input_bits,
            outputs=self._core.output_bits,
            errors=self._error_bits,
            error_port=", .error(error)" if self._lane_bits else "",
            latches=len(bank),
            bank=",\n    ".join(reversed(bank)),
            loads="\n".join(loads),
            rows=len(self._contents),
            row_bits=self._row_bits,
            astray_bits=self._astray_bits,
            contents_file=CONTENTS_FILE,
        )

    def table(self) -> str:
        """The text of CONTENTS_FILE."""
        return "".join(f"{sum(1 << latch for latch in contents):x}\n" for contents in self._contents)

    def batches(self, clocks: Sequence[Clock]) -> list[tuple[str, str, str]]:
        """For each batch, in hexadecimal: `stimulus`, what `seen` must then be, and the bits that matter."""
        return [self._packed(clocks[k : k + self.batch]) for k in range(0, len(clocks), self.batch)]

    def _packed(self, clocks: Sequence[Clock]) -> tuple[str, str, str]:
        lane, row_bits = self._lane_bits, self._row_bits
        none_astray = (1 << self._astray_bits) - 1 << self._core.output_bits
        stimulus = want = care = 0
        for clock in reversed(clocks):
            driven = sum([error % (1 << lane) << k * lane for k, error in enumerate(clock.errors)])
            driven = driven << self._core.input_bits | clock.word
            driven = (driven << row_bits | clock.resumed) << row_bits | (clock.latches or 0)
            driven = driven << 3 | (clock.latches is not None) << 2 | clock.en << 1 | clock.rst
            stimulus = stimulus << self._driven_bits | driven
            want = want << self.seen_bits | clock.output.value
            care = care << self.seen_bits | none_astray | clock.output.care
        return f"{stimulus:x}", f"{want:x}", f"{care:x}"

    def unpacked(self, bits: str) -> Seen:
        """One clock's part of `seen`."""
        astray = int(bits[: self._astray_bits], 2)
        return Seen(bits[self._astray_bits :], astray - 1 if astray else None)
