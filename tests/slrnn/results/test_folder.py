import json

import pytest

import slrnn
from tests.support import start


def test_a_users_own_file_is_never_replaced(tmp_path):
    (tmp_path / "parity.v").write_text("module parity; endmodule\n")
    with pytest.raises(slrnn.InputError, match="not written by slrnn"):
        slrnn.verilog("parity", out=tmp_path)
    assert (tmp_path / "parity.v").read_text() == "module parity; endmodule\n"
    assert not (tmp_path / "network.json").exists()


def test_two_commands_into_one_folder_leave_one_whole_result(tmp_path):
    running = [
        start("slrnn", "verilog", name, "--name", "core", "--out", "out", folder=tmp_path)
        for name in ("mod3", "mod5")
    ]
    assert [process.communicate() and process.returncode for process in running] == [0, 0]
    name = json.loads((tmp_path / "out/report.json").read_text())["name"]
    assert json.loads((tmp_path / "out/network.json").read_text())["name"] == name
    assert f'"{name}"' in (tmp_path / "out/core.v").read_text()


def test_a_saved_network_stays_as_its_owner_wrote_it(tmp_path):
    path = slrnn.save("parity", out=tmp_path).folder / "network.json"
    path.write_text(text := json.dumps(json.loads(path.read_text()), indent=7))
    assert "proof" in slrnn.verilog(path, out=tmp_path).report
    assert path.read_text() == text
