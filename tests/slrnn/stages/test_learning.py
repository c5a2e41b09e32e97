import itertools
import json
import random
import re

import numpy as np
import pytest

from benchmarks.learning import languages
from slrnn.stages.learning import fit
from synth import storage
from synth.analysis.equivalence import distinguish
from synth.export.dot import to_dot
from synth.learn.settings import Training
from tests.support import slrnn

# Only these know what 2 does: the third in a row is accepted.
RULES = """digraph { __start0 -> a; d [shape=doublecircle]
a -> b [label=2]; b -> c [label=2]; c -> d [label=2] }"""


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(path, pairs):
    path.write_text("".join(f"{'-+'[label]} {' '.join(string)}\n" for string, label in pairs))
    return path


@pytest.fixture
def odd(tmp_path):
    strings = [string for length in range(8) for string in itertools.product("01", repeat=length)]
    return write(tmp_path / "odd.txt", [(string, string.count("1") % 2) for string in strings])


def report(*arguments, status=0):
    result = slrnn("learn", *arguments, "--json")
    assert result.exit_code == status, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize("number", range(1, 8))
def test_each_tomita_language_is_recovered(tmp_path, number):
    write(tmp_path / "sample.txt", languages.sample(languages.tomita(number), 1000, 77))
    assert report("sample.txt")["learning"]["training"]["accuracy"] == 1
    for name in ("machine.dot", "network.json"):
        assert slrnn("check", f"build/sample/{name}", f"tomita{number}").exit_code == 0


@pytest.mark.parametrize("pattern", ["[abc]*ab", "(a|bc*b|c)*", "[^a]*(a[^a]*a[^a]*a[^a]*)*", "a*b*c*"])
def test_a_language_that_re_labels(tmp_path, pattern):
    rng = random.Random(1)
    strings = ["".join(rng.choices("abc", k=rng.randint(0, 12))) for _ in range(3000)]
    pairs = [(string, bool(re.fullmatch(pattern, string))) for string in strings]
    found = report(write(tmp_path / "a.txt", pairs[:1000]), "--test", write(tmp_path / "b.txt", pairs[1000:]))
    assert found["learning"]["test"]["missed"] == 0


@pytest.mark.parametrize(
    "options",
    ["--gradient rtrl", "--activation hard", "--order first", "--order first --activation hard", "--units 6"],
)
def test_every_kind_of_training_learns(odd, options):
    trained = report(odd, *options.split())["learning"]["trained"]
    assert (trained["order"] == "first") == ("first" in options)
    assert (trained["activation"] == "hard") == ("hard" in options)
    assert slrnn("check", "build/odd/network.json", "parity").exit_code == 0


def test_the_real_weights_that_are_kept_run_the_language(odd):
    found = report(odd, "--epsilon", 3)
    assert found["epsilon"] == storage.load(odd.parent / "build/odd/network.json").epsilon >= 3
    saved = np.load("build/odd/weights.npz")
    assert saved["activation"] == "tanh"
    for string in itertools.product((0, 1), repeat=6):
        state = saved["start"]
        for symbol in string:
            state = np.tanh(np.append(state, 1) @ saved["weights"][:, symbol])
        assert (np.append(state, 1) @ saved["output"] > 0) == sum(string) % 2


def test_a_seed_repeats(odd, tmp_path):
    for out, seed in (("a", 5), ("b", 5), ("c", -6)):
        report(odd, "--seed", seed, "--out", out)
    a, b, c = ({path.name: path.read_bytes() for path in (tmp_path / out).iterdir()} for out in "abc")
    assert a == b
    assert a["weights.npz"] != c["weights.npz"]


@pytest.mark.parametrize("order", ["second", "first"])
def test_rules_survive_where_hints_do_not(odd, tmp_path, order):
    (tmp_path / "rules.dot").write_text(RULES)
    assert report(odd, "--rules", "rules.dot", "--order", order)["learning"]["rules"]["kept"]
    ran = slrnn("run", "build/odd/network.json", "2", "22", "222", "0100").stdout
    assert [line.split()[-1] for line in ran.splitlines()] == ["reject", "reject", "accept", "accept"]
    assert not report(odd, "--rules", "rules.dot", "--order", order, "--hints")["learning"]["rules"]["kept"]


def test_rules_stand_in_for_strings():
    target = languages.random_acceptor(8, 2, 3)
    strings = languages.labelled(languages.sample(target, 60, 3))
    helped, alone = (
        fit(strings, rules, Training(effort=0.05)) for rules in (languages.half_of(target, 3), None)
    )
    assert distinguish(helped.machine, target) is None
    assert distinguish(alone.machine, target) is not None


def test_a_network_that_misses_strings_says_so(tmp_path):
    pairs = languages.sample(languages.tomita(4), 600, 1)
    write(tmp_path / "noisy.txt", [(s, label ^ (k % 25 == 7)) for k, (s, label) in enumerate(pairs)])
    result = slrnn("learn", "noisy.txt", "--effort", 0.03)
    assert result.exit_code == 1
    assert "576 of 600 right (96%); misses 24, on lines 8, 33, 58" in result.stdout
    assert "misses 24 of the training strings" in result.stderr
    assert slrnn("check", "build/noisy/network.json", "tomita4").exit_code == 0


def test_the_test_score_counts_misses_and_strange_symbols(odd, tmp_path):
    write(tmp_path / "test.txt", [("1", True), ("11", True), ("x", False), ("1x", True)])
    score = report(odd, "--test", "test.txt")["learning"]["test"]
    assert (score["missed"], score["accuracy"]) == (2, 0.5)
    assert "'x'" in score["summary"]


def test_a_poor_sample_is_flagged(tmp_path):
    cautions = report(write(tmp_path / "few.txt", [("a", True), ("b", True)]))["learning"]["cautions"]
    assert "Every training string is accepted" in cautions[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--rules tomita1", "odd.txt:1: the rules accept the empty string, against its label"),
        ("--rules turnstile", "the rules must be a deterministic acceptor"),
        ("--hints", "--hints does not apply"),
        ("--start a", "does not apply"),
        ("--units 0", "units must be from 1 to 256"),
        ("--order first --activation linear", "use --order second"),
        ("--gradient rtrl --units 200", "RTRL is too slow"),
        ("--effort 0", "effort must be above 0"),
        ("--test missing.txt", "missing.txt"),
    ],
)
def test_bad_requests_are_refused(odd, options, message):
    result = slrnn("learn", odd, *options.split())
    assert result.exit_code == 2
    assert message in result.stderr


def test_the_rules_are_not_overwritten(odd, tmp_path):
    report(odd)
    (path := tmp_path / "build/odd/machine.dot").write_text(RULES)
    assert slrnn("learn", odd, "--rules", path).exit_code == 2
    assert path.read_text() == RULES


def test_whole_rules_come_back_with_their_names(tmp_path):
    target = languages.random_acceptor(12, 3, 1)
    (tmp_path / "rules.dot").write_text(to_dot(target).replace("q1", "own1"))
    report(write(tmp_path / "few.txt", languages.sample(target, 5, 1)), "--rules", "rules.dot")
    assert slrnn("check", "build/few/network.json", "rules.dot").exit_code == 0
    assert "own11" in (tmp_path / "build/few/machine.dot").read_text()


def test_a_learned_machine_passes_on_the_virtual_board(tmp_path):
    report(write(tmp_path / "four.txt", languages.sample(languages.tomita(4), 1000, 3)))
    assert slrnn("build", "build/four/network.json", "--board", "icestick").exit_code == 0
    assert "All strings passed" in slrnn("hil", "build/four", "--virtual").stdout
    ran = slrnn("hil", "build/four", "--virtual", "1001", "10001").stdout
    assert [line.split()[-1] for line in ran.splitlines()[:2]] == ["accept", "reject"]
