import json

import pytest

from benchmarks.controllers.peers import peers, table_of
from benchmarks.harness.routing import cost
from slrnn.stages import flow
from slrnn.stages.sources import path_of
from synth import tools

PROVE_ALIKE = """
read_verilog out/{name}.v peer.v
proc
miter -equiv -flatten -make_assert {name} core both
sat -verify -prove-asserts -seq 8 -set-at 1 in_rst 1 -prove-skip 1 -set-def-inputs -enable_undef both
"""


@pytest.mark.parametrize("name", ["mod3", "turnstile"])
def test_each_peer_is_the_machine(tmp_path, name):
    flow.verilog(name, out=tmp_path / "out")
    for text in peers(table_of(path_of(name))):
        (tmp_path / "peer.v").write_text(text)
        assert "SUCCESS" in tools.yosys(PROVE_ALIKE.format(name=name), tmp_path)


def test_the_recorded_peers_are_the_ones_written_here(corpus):
    table = table_of(corpus / "kiss2" / "bbtas.kiss2")
    recorded = json.loads((corpus / "kiss2" / "peers.json").read_text())["machines"]["bbtas"]["case-binary"]
    assert cost(peers(table)[0], table.inputs, table.outputs, "ice40") == (recorded["cells"], recorded["mhz"])
