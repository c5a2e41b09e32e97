import json
import os
import subprocess
import sys

import pytest

from slrnn.cli import COMMANDS
from tests.support import ROOT, slrnn


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [
        (["parity", "0111", "11", ""], ["0111 -> accept", "11 -> reject", '"" -> reject']),
        (["charlotte", "ABABABABA", "BBABA"], ["ABABABABA -> accept", "BBABA -> reject"]),
        (["turnstile", "coin coin push"], ["coin coin push -> unlock refund lock"]),
        (["arbiter", "0110 0110 0101"], ["0110 0110 0101 -> 0010 0010 0100"]),
        (["parity", "1", "--network", "minsky"], ["1 -> accept"]),
        (
            ["--regex", "a+", "--regex", "b", "--search", "cab", "b"],
            ["cab -> accept accept", "b -> reject accept"],
        ),
    ],
)
def test_run_prints_a_line_for_each_string(arguments, lines):
    assert slrnn("run", *arguments).stdout.splitlines() == lines


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "parity", "012"], "'2' is not a symbol of this machine"),
        (["run", "parity"], "give at least one STRING"),
        (["solve", "partiy"], "neither a file nor one of the examples"),
        (["solve", "absent.dot"], "absent.dot: No such file"),
        (["solve", "notes.txt"], "unknown kind of file"),
        (["solve"], "give a MACHINE"),
        (["solve", "parity", "--epsilon", "-1"], "epsilon must be from 0"),
        (["solve", "parity", "--search"], "--search does not apply"),
        (["solve", "parity", "--effort", "2"], "--effort does not apply"),
        (["verilog", "parity", "--stride", "2"], "--stride does not apply to a step core"),
        (["verilog", "parity", "--name", "x; shell"], "not a Verilog identifier"),
        (["verilog", "parity", "--name", "module"], "try fsm_module"),
        (["build", "--board", "breadboard"], "icebreaker"),
    ],
)
def test_bad_usage_exits_2_with_the_cause(arguments, message):
    result = slrnn(*arguments)
    assert result.exit_code == 2
    assert message in result.stderr


def test_solve_leaves_a_network_and_a_report(tmp_path):
    result = slrnn("solve", "charlotte", "--network", "minsky", "--epsilon", "3", "--json")
    report = json.loads(result.stdout)
    assert report == json.loads((tmp_path / "build/charlotte/report.json").read_text())
    assert [report[field] for field in ("states", "latches", "order", "epsilon")] == [4, 9, 1, 3]
    assert slrnn("run", "build/charlotte/network.json", "ABB").stdout == "ABB -> reject\n"


def test_an_open_table_says_what_the_proof_leaves_out(tmp_path):
    (tmp_path / "m.kiss2").write_text("1 a b 1\n0 a a 0\n1 b a 0\n")
    assert 'The string "10" leaves the table' in " ".join(
        slrnn("verilog", "m.kiss2", "--open", "free").stdout.split()
    )
    assert "leaves the table" not in slrnn("solve", "m.kiss2").stdout


def test_sim_without_a_simulator_says_how_to_install_one(monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    result = slrnn("sim", "parity")
    assert result.exit_code == 2
    assert "apt-get install iverilog" in result.stderr


def test_sim_keeps_waveforms_on_request(tmp_path):
    assert slrnn("sim", "turnstile", "--waves").exit_code == 0
    assert (tmp_path / "build/turnstile/waves.fst").stat().st_size > 1000


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command):
    assert slrnn(command, "--help").stdout.startswith("Usage:")


def test_help_and_run_load_no_heavy_library():
    script = (
        "import sys; from slrnn.cli import commands\n"
        "for words in (['--help'], ['run', 'parity', '1']): commands.main(words, standalone_mode=False)\n"
        "print(sorted({'amaranth', 'cocotb', 'numpy', 'ortools', 'rich', 'flint'} & set(sys.modules)))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True
    )
    assert done.stdout.endswith("1 -> accept\n[]\n")
