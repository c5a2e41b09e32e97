import re

import pytest

from boards.catalog import board_names, load_board
from boards.clocking import Clock, plan_baud, plan_clock, slower_clock
from synth import tools
from synth.errors import InputError


@pytest.mark.parametrize("mhz", [17, 25, 48, 100, 133.3])
def test_the_ice40_pll_agrees_with_icepll(mhz, tmp_path):
    advice = tools.run("icepll", "-i", "12", "-o", str(mhz), folder=tmp_path)
    value = {name: int(number) for name, number in re.findall(r"(DIV.|FILTER_RANGE): +(\d+)", advice)}
    pll = plan_clock(load_board("icebreaker"), mhz).pll
    assert pll == (value["DIVR"] + 1, value["DIVF"] + 1, 2 ** value["DIVQ"])
    assert value["FILTER_RANGE"] == 1


@pytest.mark.parametrize("mhz", [30, 48, 100, 166])
def test_the_ecp5_pll_agrees_with_ecppll(mhz, tmp_path):
    advice = tools.run("ecppll", "-i", "25", "-o", str(mhz), folder=tmp_path)
    clock = plan_clock(load_board("ulx3s"), mhz)
    assert clock.mhz == pytest.approx(float(re.search(r"clkout0 frequency: (\S+)", advice)[1]), abs=0.001)
    assert 400 <= clock.mhz * clock.pll.output <= 800


@pytest.mark.parametrize("name", board_names())
def test_every_clock_is_near_its_request_and_has_a_baud_rate(name):
    board = load_board(name)
    for step in range(83):
        clock = plan_clock(board, mhz := 0.1 * 1.1**step)
        baud, bit_clocks = plan_baud(board, clock)
        assert clock.mhz == pytest.approx(mhz, rel=0.03)
        assert clock.mhz * 1e6 / bit_clocks == pytest.approx(baud, rel=0.005)


def test_a_fraction_of_the_oscillator_needs_no_pll():
    assert plan_clock(load_board("icestick"), 4) == Clock(4, None, 3)


@pytest.mark.parametrize("mhz", [0, -5, 1000, float("nan")])
def test_a_clock_out_of_range_is_refused(mhz):
    with pytest.raises(InputError, match=r"from 0\.1 to 275 MHz"):
        plan_clock(load_board("icebreaker"), mhz)


@pytest.mark.parametrize("name", ["icebreaker", "ulx3s"])
def test_a_slower_clock_is_one_that_the_design_reaches_and_the_link_can_use(name):
    board = load_board(name)
    for reached in (0.2, 1, 7.3, 11.9, 13, 17, 19.5, 24.9, 29, 47.9, 107):
        clock = slower_clock(board, reached)
        assert 0.4 * reached < clock.mhz < 0.97 * reached
        assert plan_baud(board, clock)
    assert slower_clock(board, 0.1) is None
