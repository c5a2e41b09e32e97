import gc
import random
import subprocess
from dataclasses import replace

import pytest
from amaranth.sim import Simulator

from hdl.stream.core import StreamCore
from slrnn.options import Options
from slrnn.stages import cores, matchers
from synth.errors import InputError
from synth.model.network import Unit
from synth.regex.samples import sample_strings
from tests.regexes import by_re, random_patterns, solved

pytestmark = pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")


def results(core, strings):
    """From Amaranth's own simulator, so that neither the Verilog printer nor the proof is involved."""
    found = []

    async def bench(ctx):
        ctx.set(core.m_axis_tready, 1)
        beats = [(s, k) for s in strings for k in range(0, max(len(s), 1), core.stride)]
        for beat in beats + [None] * core.latency:
            ctx.set(core.s_axis_tvalid, beat is not None)
            if beat:
                kept = beat[0][beat[1] :][: core.stride]
                ctx.set(core.s_axis_tdata, int.from_bytes(kept.ljust(core.stride, b"a"), "little"))
                ctx.set(core.s_axis_tkeep, (1 << len(kept)) - 1)
                ctx.set(core.s_axis_tlast, beat[1] + core.stride >= len(beat[0]))
            _, _, valid, verdicts = await ctx.tick().sample(core.m_axis_tvalid, core.m_axis_tdata)
            found.extend([verdicts] * valid)

    simulator = Simulator(core)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()
    return found


@pytest.mark.parametrize("stride", range(1, 17))
def test_circuits_of_random_patterns_agree_with_re(stride):
    rng = random.Random(stride)
    patterns = random_patterns(rng, 5)
    core = StreamCore(
        matchers.solve(patterns, Options()).network, stride=stride, depth=rng.choice([None, 1, 3, 6])
    )
    strings = [bytes(s[:10]) for s in sample_strings(patterns, 50, rng)]
    strings += [rng.randbytes(rng.randrange(3 * stride)) + string for string in strings[:20]]
    assert results(core, strings) == [by_re(patterns, string) for string in strings]


@pytest.mark.parametrize("stride", [1, 4, 16])
def test_loops_of_one_state_leave_one_table_between_registers(stride):
    network = solved(r"^get [ -~]*http/1\.[01]", r"user=\w+;.*(pass|pw)", search=True).network
    assert StreamCore(network, stride=stride, depth=1).depth == 1


@pytest.mark.parametrize(
    ("pattern", "shallow"), [("((get|post|put) [a-z]+;)*end", True), ("((ab|c+d){1,9}x?)*y", False)]
)
def test_loops_of_many_states_as_matrices_or_byte_by_byte(pattern, shallow):
    solution = solved(pattern)
    core = StreamCore(solution.network, stride=16)
    strings = [bytes(string[:60]) for string in sample_strings(solution.source, 30, random.Random(1))]
    assert (core.depth <= 3) == shallow
    assert results(core, strings) == [solution.source.verdict(string) for string in strings]


def test_long_pipelines_get_deeper_stages_instead():
    core = StreamCore(solved("(a+b+){60}").network, stride=4, depth=1)
    assert core.latency <= 64
    assert core.depth > 1
    assert results(core, [b"ab" * 60, b"ab" * 59, b"aab" * 60]) == [1, 0, 1]


def test_a_core_past_the_size_limit_is_refused():
    with pytest.raises(InputError, match=r"at stride 16 .* limit is 100,000; use a lower --stride"):
        StreamCore(solved("(ab){3500}", search=True).network, stride=16)
    gc.collect()  # Amaranth warns of the unused core as it is freed, which must be under this file's filter.


def test_a_network_that_is_no_matcher_is_refused():
    network = solved("ab").network
    both = Unit("match0", -2, ((1, ("s0",)), (1, ("s1",))))
    with pytest.raises(InputError, match=r"unit match0 is not an OR.*--core step"):
        StreamCore(replace(network, units=(*network.units[:-1], both)))


@pytest.mark.parametrize("texts", [["a\n*/ `define x 1 é", r"\d+$"], [""]])
def test_the_verilog_passes_lint(tmp_path, texts):
    texts = [text.replace("*", r"\*") for text in texts]
    path = tmp_path / "rules.v"
    path.write_text(cores.generate(solved(*texts, search=True), Options(stride=3)).verilog)
    subprocess.run(["verilator", "--lint-only", path], check=True)
