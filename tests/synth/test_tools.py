import resource

import pytest

from synth import tools
from synth.errors import ToolError


def test_a_tool_that_succeeds_with_no_room_to_write_is_not_believed(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (tools.PROBE_BYTES - 1, limits[1]))
    try:
        with pytest.raises(ToolError, match="File too large; make room, or name another folder in TMPDIR"):
            tools.execute(["true"], tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_missing_tool_is_named_with_its_package(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ToolError, match=r"iceprog is not on PATH; .*apt-get install fpga-icestorm"):
        tools.require("iceprog")
    monkeypatch.setenv("YOSYS", "my-yosys")
    with pytest.raises(ToolError, match="names 'my-yosys' for yosys, but there is no such program"):
        tools.require("yosys")
