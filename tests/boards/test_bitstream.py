import random
from dataclasses import replace

import pytest

from boards.bitstream import build_bitstream
from boards.catalog import board_names, load_board
from boards.implementation import read_implementation
from boards.link.driver import Driver
from boards.toolchain import place_and_route
from sim.virtual.bridge import Bridge
from sim.virtual.chip import Chip
from sim.virtual.line import SerialLine
from synth import tools
from synth.errors import CheckFailed, InputError
from tests.boards.designs import PARITY


def build(verilog, board, work, **options):
    core = replace(PARITY, verilog=f"module parity(input clk, rst, en, i, output o);\n{verilog}\nendmodule")
    return build_bitstream(core, load_board(board), work, identity=bytes(32), **options)


def test_a_design_that_does_not_fit_says_by_how_much(tmp_path):
    shifter = "reg [1299:0] s = 0; assign o = s[1299]; always @(posedge clk) if (en) s <= {s, i};"
    with pytest.raises(CheckFailed, match=r"needs 1[5-6]\d\d logic cells, and the iCE40HX1K has 1280; try"):
        build(shifter, "icestick", tmp_path)
    assert not (tmp_path / "top.bin").exists()


def test_a_placer_that_gives_up_is_followed_by_another_and_then_by_the_figures(tmp_path, monkeypatch):
    placers = []

    def give_up(tool, *arguments, folder):
        placers.append(arguments[arguments.index("--placer") + 1])
        log = "Info:  ICESTORM_LC:  5100/  5280  96%\nERROR: Unable to find legal placement for cell 'x'"
        raise tools.ToolFailed(tool, 255, log)

    monkeypatch.setattr(tools, "run", give_up)
    monkeypatch.setattr(tools, "yosys", lambda script, folder: None)
    with pytest.raises(CheckFailed, match="takes 5100 of the iCE40UP5K's 5280 logic cells"):
        place_and_route("top", load_board("icebreaker"), tmp_path, mhz=12, seed=1)
    assert placers == ["heap", "heap", "heap", "static", "static"]


def test_more_enables_than_the_chip_has_tiles_still_fit(tmp_path, caplog):
    """The iCE40HX1K has 160 tiles. Each bit of `held` has an enable of its own."""
    verilog = """
      reg [199:0] s = 0; reg [179:0] held = 0; assign o = ^held; integer k;
      always @(posedge clk) if (rst) {s, held} <= 0; else if (en) begin
        s <= {s, i};
        for (k = 0; k < 180; k = k + 1) if (s[k]) held[k] <= s[k + 20];
      end
    """
    caplog.set_level("INFO", "boards")
    built = build(verilog, "icestick", tmp_path)
    assert "attempt 2" in caplog.text
    words, shifted, held, expected = random.Random(1).choices((0, 1), k=400), 0, 0, [0]
    for word in words:
        held = (held & ~shifted | shifted >> 20 & shifted) % (1 << 180)
        shifted = shifted << 1 | word
        expected.append(held.bit_count() % 2)
    bridge = Bridge(SerialLine(Chip(tmp_path, load_board("icestick")), built.link.baud))
    assert Driver(bridge, built.link, clock=bridge.seconds).run([words]) == [expected]


SLOW = """
  reg [31:0] s = 1; (* keep *) wire [120:0] chain; assign chain[0] = i; assign o = s[0];
  genvar k;
  for (k = 0; k < 120; k = k + 1) SB_LUT4 #(16'h6666) link (chain[k + 1], chain[k], s[k % 32], 1'b0, 1'b0);
  always @(posedge clk) if (en) s <= {s, chain[120]};
"""


def test_a_slow_design_fails_at_a_given_clock_and_is_slowed_down_otherwise(tmp_path):
    with pytest.raises(CheckFailed, match=r"reaches [\d.]+ MHz and its clock is 12 MHz; try --clock \d"):
        build(SLOW, "icestick", tmp_path, clock_mhz=12)
    assert not (tmp_path / "top.bin").exists()
    result = build(SLOW, "icestick", tmp_path)
    assert result.clock_mhz <= result.mhz < 12
    assert result.link.baud * result.link.bit_clocks == result.clock_mhz * 1e6


@pytest.mark.parametrize("name", board_names())
def test_each_board_file_agrees_with_amaranth_boards(name):
    board = load_board(name)
    platform = board.new_platform()
    assert (platform.device, platform.default_clk_frequency) == (board.fpga, board.oscillator_mhz * 1e6)
    assert platform.package.lower()[-3:] == board.package.lower()[-3:]


def test_an_unknown_board_is_refused_with_the_list():
    with pytest.raises(InputError, match="the boards are hx8k, icebreaker, icestick, ulx3s"):
        load_board("../icebreaker")


@pytest.mark.parametrize(
    ("report", "message"),
    [
        (None, "no report.json"),
        ("{}", "no bitstream"),
        ('{"board": {"li', "damaged"),
        ('{"board": 3}', "damaged"),
    ],
)
def test_a_folder_with_no_build_is_refused(report, message, tmp_path):
    if report:
        (tmp_path / "report.json").write_text(report)
    with pytest.raises(InputError, match=message):
        read_implementation(tmp_path)
