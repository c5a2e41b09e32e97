"""`hil` and `flash` as users meet them, on the virtual board and on stand-ins."""

import json
import os
import shutil
import threading
from xml.etree import ElementTree

import pytest

from benchmarks.link.builds import build, invert_lut
from boards.catalog import load_board
from boards.link.driver import LinkError
from boards.toolchain import core_cells
from sim.virtual.board import VirtualBoard
from slrnn.devices import hardware
from slrnn.devices.hil import BoardDisagrees, hil
from slrnn.options import Options
from synth.errors import CheckFailed
from tests.boards.fakes import install_loader, plug_in, usb_port
from tests.support import slrnn

BOARD = load_board("icestick")


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    root = tmp_path_factory.mktemp("builds")
    (root / "words.regex").write_text("ab+c\n[0-9]{3}\n.*\\xff\n")
    build("tomita3", BOARD, root / "tomita3", Options())
    build(str(root / "words.regex"), BOARD, root / "words", Options(stride=2))
    return root


@pytest.fixture
def folder(builds, tmp_path):
    return shutil.copytree(builds / "tomita3", tmp_path / "tomita3")


def problems(junit):
    return [[child.tag for child in case] for case in ElementTree.parse(junit).iter("testcase")]


def test_the_default_strings_pass(folder, tmp_path):
    done = slrnn("hil", folder, "--virtual", "--junit", tmp_path / "hil.xml")
    assert done.exit_code == 0
    assert "All strings passed on the virtual icestick (top.bin, unpacked)" in done.stdout
    assert "long random strings: 20" in done.stdout
    assert problems(tmp_path / "hil.xml") == [[], []]


def test_given_strings_print_as_run_prints_them(folder, tmp_path):
    (tmp_path / "strings").write_bytes(b"\xef\xbb\xbf10\r\n\r\n1 0 0")
    done = slrnn("hil", folder, "--virtual", "", "110", "--file", tmp_path / "strings")
    assert done.stdout == slrnn("run", "tomita3", "", "110", "10", "100").stdout
    assert "10 -> reject" in done.stdout


def test_patterns(builds):
    done = slrnn("hil", builds / "words", "--virtual", "--json", "abbc", "123")
    results = [entry["result"] for entry in json.loads(done.stdout)["results"]]
    assert results == [["accept", "reject", "reject"], ["reject", "accept", "reject"]]
    result = hil(builds / "words", virtual=True)
    assert len(result.outcomes) == 200
    assert {outcome.answers[0] for outcome in result.outcomes} >= {0, 1, 2, 4}


def test_another_machines_bitstream_fails(folder, builds, tmp_path):
    shutil.copy(builds / "words" / "top.bin", folder)
    done = slrnn("hil", folder, "--virtual", "--junit", tmp_path / "hil.xml")
    assert (done.exit_code, done.stdout) == (1, "")
    assert "the board holds design" in done.stderr
    assert problems(tmp_path / "hil.xml") == [["failure"]]


def test_one_changed_lut_of_the_core_fails_with_a_short_string(folder):
    invert_lut(folder, core_cells(BOARD, folder)[0])
    done = slrnn("hil", folder, "--virtual")
    assert (done.exit_code, done.stdout) == (1, "")
    assert "the board gives" in done.stderr
    with pytest.raises(BoardDisagrees) as caught:
        hil(folder, virtual=True, count=3)
    long_strings = caught.value.result.suites[1]
    assert len(long_strings.outcomes[0].words) == 1000
    assert len(long_strings.failure.words) <= 8
    assert long_strings.failure.first_wrong == len(long_strings.failure.words)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:9000], "cannot be turned into a circuit"),
        (lambda data: data + b"\0", "not the bitstream"),
    ],
)
def test_a_damaged_bitstream_never_passes(folder, damage, message):
    (folder / "top.bin").write_bytes(damage((folder / "top.bin").read_bytes()))
    with pytest.raises(CheckFailed, match=message):
        hil(folder, ["1"], virtual=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["12"], "'2' is not a symbol"),
        (["--file", "empty"], "empty: holds no strings"),
        (["--file", "bad"], "bad:3: '2' is not a symbol"),
        (["--count", "0"], "count must be"),
        (["--count", "5", "1"], "do not apply"),
        (["--port", "x"], "exclude each other"),
        (["--search"], "--search does not apply to `hil` without --load"),
    ],
)
def test_bad_input_gives_no_verdict(folder, arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").write_text("\n")
    (tmp_path / "bad").write_text("1\n\n2\n")
    done = slrnn("hil", folder, "--virtual", "--junit", "hil.xml", *arguments)
    assert (done.exit_code, done.stdout, problems("hil.xml")) == (2, "", [["error"]])
    assert message in done.stderr


def test_flash_then_hil_touch_only_the_boards_own_port(folder, tmp_path, monkeypatch):
    other_end, other = os.openpty()
    os.set_blocking(other_end, False)
    with VirtualBoard(folder, BOARD, 3_000_000) as board:
        name = "Lattice FTUSB Interface Cable"
        plug_in(
            monkeypatch, usb_port(os.ttyname(other), "1-2:1.0", name), usb_port(board.port, "1-2:1.1", name)
        )
        arguments = install_loader(monkeypatch, tmp_path / "bin", "iceprog")
        assert slrnn("flash", folder).stdout == f"Programmed the board at {board.port}.\n"
        assert arguments.read_text() == "top.bin\n"
        assert slrnn("hil", folder, "100").stdout == "100 -> accept\n"
    with pytest.raises(BlockingIOError):
        os.read(other_end, 1)
    os.close(other_end)
    os.close(other)

    arguments.unlink()
    (folder / "top.bin").write_bytes(b"something else")
    assert slrnn("flash", folder).exit_code == 1
    assert not arguments.exists()


def test_a_silent_board_gives_no_verdict(folder):
    ends = os.openpty()
    with pytest.raises(LinkError, match=r"does not answer.*slrnn flash"):
        with hardware.connect(folder, port=os.ttyname(ends[1])) as driver:
            driver.timeout = 0.01
            driver.run([[1]])
    for end in ends:
        os.close(end)


def test_a_board_that_is_unplugged_in_mid_run_gives_no_verdict(folder):
    board = VirtualBoard(folder, BOARD, 3_000_000).__enter__()
    unplug = threading.Thread(target=board.__exit__)
    with pytest.raises(LinkError, match="unplugged"), hardware.connect(folder, port=board.port) as driver:
        driver.timeout = 10
        answers = driver.answers([[1] * 100] * 100_000)
        next(answers)
        unplug.start()
        list(answers)
    unplug.join()


def test_boards_lists_them_all():
    names = [line.split()[0] for line in slrnn("boards").stdout.splitlines()]
    assert names == ["board", "hx8k", "icebreaker", "icestick", "ulx3s"]
