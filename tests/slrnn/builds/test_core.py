"""Whole builds, and what bad days leave of them."""

import errno
import json
import os
import shutil
import signal
import time
from contextlib import suppress
from pathlib import Path

import pytest

import slrnn
from synth import tools
from tests.machines import random_machine
from tests.support import snapshot, start


@pytest.fixture(scope="module")
def main_job(tmp_path_factory):
    """In a folder that has the user's own `hdl` and `sim`."""
    home = tmp_path_factory.mktemp("my project")
    for name in ("hdl", "sim"):
        (home / name).mkdir()
        (home / name / "mine.v").touch()
    output, errors = start("hdl.build", "--board", "icebreaker", "--no-cache", folder=home).communicate()
    assert "top.bin" in output, errors
    return home / "build" / "parity"


@pytest.fixture
def built(main_job, tmp_path):
    return Path(shutil.copytree(main_job, tmp_path / "out"))


def test_the_main_job_leaves_a_proven_simulated_bitstream(main_job):
    report = json.loads((main_job / "report.json").read_text())
    assert report["proof"]["against"] == "machine"
    assert len(report["simulation"]["clocks"]) == 5
    assert report["simulation"]["c3b"]["error"] == report["epsilon"] == 1
    assert report["board"]["mhz"] > report["board"]["clock_mhz"]
    assert {"top.bin", "parity.v", "parity_c3b.v", "network.json", "report.html"} <= set(report["files"])
    assert all((main_job / name).stat().st_size for name in report["files"])
    assert b"\x7e\xaa\x99\x7e" in (main_job / "top.bin").read_bytes()[:32]  # an iCE40 bitstream's preamble


def test_a_rebuild_comes_from_the_cache_unless_something_changed(main_job, tmp_path, monkeypatch):
    def no_tools(*arguments, **settings):
        raise slrnn.ToolError("a tool was started")

    monkeypatch.setattr(tools, "run", no_tools)
    assert slrnn.build(board="icebreaker", out=tmp_path).report["cached"]
    assert (tmp_path / "top.bin").read_bytes() == (main_job / "top.bin").read_bytes()
    with pytest.raises(slrnn.ToolError, match="was started"):
        slrnn.build("parity", slrnn.Options(seed=2), board="icebreaker", out=tmp_path)

    damaged = Path(shutil.copytree(os.environ["SLRNN_CACHE"], tmp_path / "cache"))
    for entry in damaged.iterdir():
        entry.write_bytes(entry.read_bytes().replace(b"module parity", b"module qarity"))
    monkeypatch.setenv("SLRNN_CACHE", str(damaged))
    with pytest.raises(slrnn.ToolError, match="was started"):
        slrnn.build(board="icebreaker", out=tmp_path)


def test_without_a_simulator_the_build_rests_on_the_proof(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    report = slrnn.build("tomita1", board="icebreaker", out=tmp_path, cache=False).report
    assert report["simulation"]["skipped"]
    assert "iverilog" in report["simulation"]["summary"]
    assert {"proof", "board"} <= set(report)


def test_a_failed_build_leaves_no_bitstream_that_looks_current(built, tmp_path):
    bitstream = (built / "top.bin").read_bytes()
    (tmp_path / "cut.kiss2").write_text("0 a")
    with pytest.raises(slrnn.InputError):
        slrnn.build(tmp_path / "cut.kiss2", board="icebreaker", out=built)
    assert not (built / "top.bin").exists()
    assert (built / "top.bin.stale").read_bytes() == bitstream


def test_a_first_build_that_fails_leaves_no_folder(tmp_path):
    with pytest.raises(slrnn.InputError, match="there is no board"):
        slrnn.build(board="breaker", out=tmp_path / "build" / "parity")
    assert not list(tmp_path.iterdir())


def test_a_failed_proof_leaves_no_bitstream_though_routing_ran_beside_it(tmp_path, monkeypatch):
    def refute(solution, core, work):
        while not (work.parent / "board" / "top.bin").exists():
            time.sleep(0.02)
        raise slrnn.CheckFailed("the proof failed")

    monkeypatch.setattr("slrnn.stages.cores.prove", refute)
    for _ in range(2):  # Nor may the cache have kept one.
        with pytest.raises(slrnn.CheckFailed, match="the proof failed"):
            slrnn.build("tomita2", board="icestick", out=tmp_path)
    assert not (tmp_path / "top.bin").exists()


def test_a_design_that_cannot_fit_is_told_so_before_the_slow_steps(tmp_path):
    with pytest.raises(slrnn.CheckFailed, match=r"1,\d\d\d latches .* has 1,280; try"):
        slrnn.build(random_machine(1, states=1400, symbols=4), board="icestick", out=tmp_path)


def test_evidence_stays_for_the_same_design_and_goes_with_it(built):
    assert {"board", "simulation"} <= set(slrnn.verilog("parity", out=built).report)
    assert (built / "top.bin").exists()
    assert {"board", "simulation", "proof"}.isdisjoint(slrnn.save("tomita2", out=built).report)
    assert not any((built / name).exists() for name in ("top.bin", "results.xml", "report.html"))
    assert (built / "parity.v").exists()


def test_a_full_disk_changes_nothing(built, monkeypatch):
    before, write = snapshot(built), Path.write_bytes

    def fill_up(path, content):
        if b'"generator"' in content:
            write(path, content[:10])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(OSError, match="No space"):
        slrnn.save("tomita2", out=built)
    assert snapshot(built) == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_build_leaves_no_process_and_no_litter(built, tmp_path, monkeypatch, stop):
    scratch = tmp_path / "tmp"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    before = snapshot(built)
    arguments = "slrnn", "build", "jtag", "--board", "icebreaker", "--no-cache", "--out", built
    process = start(*arguments, folder=tmp_path, start_new_session=True)
    while process.poll() is None and not (
        list(scratch.glob("slrnn-*/board/*")) and list(scratch.glob("**/yowasp_*"))
    ):
        time.sleep(0.02)
    process.send_signal(stop)
    errors = process.communicate()[1]
    assert (process.returncode, "Traceback" in errors) == (130, False)
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
        pytest.fail("a process was left behind")
    assert not list(scratch.iterdir())
    before["top.bin.stale"] = before.pop("top.bin")
    assert snapshot(built) == before
