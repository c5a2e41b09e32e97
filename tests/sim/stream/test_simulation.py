import random
import re
from dataclasses import replace

import pytest

from sim.stream.simulation import simulate
from slrnn.options import Options
from slrnn.stages import cores, matchers
from synth.errors import CheckFailed
from synth.regex.samples import sample_strings
from tests.regexes import by_re, random_patterns, solved


@pytest.mark.parametrize("stride", [1, 5])
def test_verilog_of_random_patterns_agrees_with_re(tmp_path, stride):
    rng = random.Random(stride)
    patterns = random_patterns(rng, 9)
    core = cores.generate(matchers.solve(patterns, Options()), Options(stride=stride))
    strings = [bytes(string[:10]) for string in sample_strings(patterns, 150, rng)]
    waves = simulate(
        core, [(string, by_re(patterns, string)) for string in strings], tmp_path, seed=1, waves=True
    )
    assert waves.stat().st_size > 0


@pytest.mark.parametrize(
    ("old", "new", "test"),
    [
        (r"s_axis_tkeep\[1\]", "1'b1", "full_rate"),
        (r"m_axis_tready \| ~done\d+", "1'b1", "back_pressure"),
        (r"step1 <= s_axis_tvalid", "step1 <= 1'b1", "full_rate|idle_clocks"),
        (r"clear\d+ <= 1'b1;", "", "reset"),
    ],
)
def test_the_bench_finds_faults(tmp_path, old, new, test):
    solution = solved("^abc+d", "xy", search=True)
    core = cores.generate(solution, Options(stride=2))
    broken = replace(core, verilog=re.sub(old, new, core.verilog))
    with pytest.raises(CheckFailed, match=test):
        cores.simulate(solution, broken, Options(), tmp_path, "icarus", waves=False)
