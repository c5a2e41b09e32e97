"""The default iCEBreaker engine, built once, on the virtual board."""

import json
import random
import re
import shutil
from dataclasses import replace

import pytest

from benchmarks.engine import EMAIL, usual_loads
from boards.catalog import load_board
from boards.implementation import read_engine_shape, read_implementation
from boards.link.driver import Driver, LinkError
from sim.engine.dense import dense_cases
from sim.virtual.bridge import Bridge
from sim.virtual.chip import Chip
from sim.virtual.line import SerialLine
from slrnn import engine
from slrnn.options import Options
from synth.engine.weights import DoesNotFit
from synth.errors import CheckFailed, InputError
from tests.regexes import patterns_of
from tests.support import slrnn


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("engine")
    result = slrnn("build", "--engine", "--board", "icebreaker", "--out", out)
    assert result.exit_code == 0, result.stderr
    return out


@pytest.fixture(scope="module")
def board(folder):
    with engine.connect(folder, virtual=True) as connected:
        yield connected


def test_the_default_engine_fills_the_block_ram_and_keeps_the_fastest_link(folder):
    report = json.loads((folder / "report.json").read_text())
    assert report["engine"] == {"neurons": 72, "weight_bits": 5, "output_bits": 8}
    assert (report["board"]["rams"], report["board"]["link"]["baud"]) == (30, 3_000_000)
    assert "lowest_output_sums" in (folder / "results.xml").read_text()


def test_a_second_build_comes_from_the_cache(folder, tmp_path):
    shown = slrnn("build", "--engine", "--board", "icebreaker", "--out", tmp_path).stdout
    assert "neurons: 72" in shown and "from the cache" in shown
    assert (tmp_path / "top.bin").read_bytes() == (folder / "top.bin").read_bytes()


def test_one_bitstream_runs_machine_after_machine(board, tmp_path):
    for _, machine, search in [*usual_loads(tmp_path), ("", "arbiter", False), ("", "jtag", False)]:
        bytewise = board.load(machine, Options(search=search)).solution.network.inputs.is_bytes
        outcomes = [
            outcome for suite in board.test(count=40 if bytewise else 1) for outcome in suite.outcomes
        ]
        assert len({answer for outcome in outcomes for answer in outcome.answers}) > 1, machine
    assert board.driver.retries == 0


def test_it_runs_the_bank_card(board, corpus):
    board.load(corpus / "dot" / "wiki_bank_mastercard.dot")
    assert [suite.wrong for suite in board.test(count=1)] == [0, 0]


def test_the_link_keeps_pace_with_every_latch_high(board):
    cases = dense_cases(board.shape, random.Random(2))
    for network in cases["extreme_weights"].network, replace(cases["highest_sums"].network, moore=True):
        board.load(network)
        assert len(board.run(list(range(256)), *[[]] * 600, *[[255]] * 50)) == 651
    assert board.driver.retries == 0


def test_a_machine_that_does_not_fit_leaves_the_last_one_running(board):
    board.load(patterns_of("a+", "a*b?"))
    with pytest.raises(DoesNotFit, match="needs 81 neurons, and the engine has 72"):
        board.load(patterns_of("a{80}"))
    assert board.run("aa", "ab", "") == [["accept", "accept"], ["reject", "accept"], ["reject", "accept"]]


def test_a_wrong_answer_is_reported(board):
    board.load("tomita1")
    other = engine.Engine(board.driver, board.shape)
    other.load("tomita2")
    with pytest.raises(CheckFailed, match='after "1" the board gives 0, and the machine 1'):
        board.run("111")


class SpoiledLoads:
    """A port on which one bit goes wrong in each of the first `count` long writes."""

    def __init__(self, port, count):
        self.port, self.read, self.count = port, port.read, count

    def write(self, data):
        if len(data) > 500 and self.count:
            data, self.count = data[:400] + bytes([data[400] ^ 1]) + data[401:], self.count - 1
        return self.port.write(data)


def test_after_a_broken_load_there_is_no_verdict_until_a_good_one(folder, monkeypatch):
    monkeypatch.setattr("boards.link.driver.ATTEMPTS", 2)
    built, shape = read_implementation(folder), read_engine_shape(folder)
    line = SerialLine(Chip(folder, load_board(built.board)), built.link.baud)
    bridge = Bridge(line, latency_seconds=0.001, usb_seconds=0.0002)

    def host(port=bridge):
        return engine.Engine(Driver(port, built.link, timeout=0.004, clock=bridge.seconds), shape)

    with pytest.raises(LinkError, match="no confirmed load"):
        host().driver.run([[1]])
    host().load("parity")
    assert host().driver.run([[1, 1, 1]]) == [[0, 1, 0, 1]]

    unlucky = host(SpoiledLoads(bridge, 2))
    with pytest.raises(LinkError, match="damaged"):
        unlucky.load("tomita1")
    with pytest.raises(InputError, match="no verdict until a machine is loaded"):
        unlucky.run("1")
    with pytest.raises(LinkError, match="no confirmed load"):
        host().driver.run([[1]])

    persistent = host(SpoiledLoads(bridge, 1))
    persistent.load("tomita1")
    assert persistent.run("111", "101") == [["accept"], ["reject"]] and persistent.driver.retries == 1


def test_hil_loads_a_machine_and_prints_as_run_does(folder):
    for machine, strings in (["tomita4"], ["1001", "10001", ""]), (["--regex", EMAIL], ["a@b.cd", "a@b"]):
        loading = machine if len(machine) > 1 else ["--load", *machine]
        result = slrnn("hil", folder, "--virtual", *loading, *strings)
        assert (result.exit_code, result.stdout) == (0, slrnn("run", *machine, *strings).stdout)
        assert re.search(r"Loaded \w+: \d+ of 72 neurons", result.stderr)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "add --load MACHINE"),
        (["--regex", "a{80}"], 1, "needs 81 neurons, and the engine has 72"),
        (["--load", "parity", "2"], 2, "'2' is not a symbol"),
        (["--load", "parity", "--search"], 2, "--search does not apply"),
    ],
)
def test_hil_refuses_before_it_opens_the_port(folder, tmp_path, arguments, status, message):
    result = slrnn("hil", folder, "--port", tmp_path / "absent", *arguments)
    assert result.exit_code == status and message in result.stderr


@pytest.mark.parametrize(
    ("size", "arguments", "message"),
    [
        (None, ["--load", "parity"], "holds one fixed machine"),
        ({"neurons": "many"}, ["--load", "parity"], "is damaged"),
    ],
)
def test_hil_refuses_a_folder_with_no_sound_engine(folder, tmp_path, size, arguments, message):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    report = json.loads((folder / "report.json").read_text()) | {"engine": size}
    (tmp_path / "report.json").write_text(json.dumps(report))
    result = slrnn("hil", tmp_path, "--virtual", *arguments)
    assert result.exit_code == 2 and message in result.stderr
