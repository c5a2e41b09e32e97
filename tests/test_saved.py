"""What earlier versions saved keeps opening. Never rewrite a file under tests/saved."""

import json
import shutil

import pytest

import slrnn
from synth import storage
from tests.support import ROOT

FORMAT_1 = ROOT / "tests" / "saved" / "format1"


@pytest.mark.parametrize("path", sorted(FORMAT_1.glob("*.json")), ids=lambda path: path.stem)
def test_a_network_opens_whole(path):
    assert json.loads(storage.dumps(slrnn.solve(path))) == json.loads(path.read_text())


@pytest.mark.parametrize(
    ("name", "string", "last"), [("turnstile", "coin coin", "refund"), ("jtag", "0100", "0010000")]
)
def test_a_machine_runs_as_it_did(name, string, last):
    assert slrnn.run(FORMAT_1 / f"{name}.toml", string)[0][-1] == last


def test_a_build_folder_passes_hil_and_takes_a_new_design(tmp_path):
    folder = shutil.copytree(FORMAT_1 / "build", tmp_path / "build")
    result = slrnn.hil(folder, virtual=True, count=2)
    assert result.symbols > 2000 and not result.wrong
    slrnn.save("parity", out=folder)
    assert (folder / "top.bin.stale").exists()
