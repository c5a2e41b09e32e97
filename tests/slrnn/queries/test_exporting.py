import json
import random
import re
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest
from aalpy.utils import load_automaton_from_file
from hypothesis import given, settings
from hypothesis import strategies as st

from slrnn.options import Options
from slrnn.queries.exporting import export
from slrnn.stages.solving import solve
from slrnn.stages.sources import load, runnable
from synth import readers
from synth.analysis.complete import complete
from synth.analysis.equivalence import distinguish
from synth.errors import InputError
from synth.export.dot import to_dot
from synth.export.kiss2 import to_kiss2
from synth.model.alphabet import Alphabet
from synth.model.network import Network, Unit
from synth.model.patterns import Patterns
from synth.readers.formats.dot.graphviz import parse
from tests.machines import kiss2_text, random_machine, random_table
from tests.support import slrnn

PATTERNS = Patterns(name="regex", patterns=(b"[a-c]*ab?c", b'.*[\x80"\\\\]'))
NETWORKS = [
    ("parity", Options(network="minsky")),
    ("tomita3", Options(network="goudreau")),
    ("jtag", Options(epsilon=1 << 20)),
    ("arbiter", Options()),
    ("charlotte", Options(network="higher")),
    (random_machine(1, states=60, symbols=4), Options(network="minsky")),
    (PATTERNS, Options()),
]
ODD = [
    '"',
    "\\",
    "a\\",
    "a/b",
    "a / b",
    "a,b",
    "a|b",
    "{x}",
    "<br/>",
    "&amp;",
    "&amp",
    "#",
    "*",
    "-",
    "ε",
    "eps",
]
ODD += ["a b", " a", "a\nb", "\\N", "a->b", "node", "__start0", "ANY", "01", "1", "é", "undefined", "a;", "]"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def words_for(network, count):
    choices = b'aabbc"\x80' if network.inputs.is_bytes else network.inputs.symbol_of
    return random.Random(1).choices(list(choices or range(1 << network.inputs.bits)), k=count)


def bits(words, width):
    return (np.array(words, dtype=np.int64)[..., None] >> np.arange(width) & 1).astype(np.float32)


def run_onnx(path, network, strings):
    session = onnxruntime.InferenceSession(path)
    return session.run(["outputs"], {"inputs": bits(strings, network.inputs.bits).swapaxes(0, 1)})[
        0
    ].swapaxes(0, 1)


@pytest.mark.parametrize(("spec", "options"), NETWORKS, ids=range(len(NETWORKS)))
def test_onnx_agrees_with_the_network_for_10000_symbols(spec, options):
    network, path = solve(spec, options).network, export(spec, "onnx", options)
    onnx.checker.check_model(path, full_check=True)
    words = words_for(network, 10_000)
    for strings in ([words], np.reshape(words[:1000], (200, 5)).tolist()):
        expected = [[cube.value for cube in network.run(string)] for string in strings]
        assert len({value for outputs in expected for value in outputs}) > 1
        np.testing.assert_array_equal(run_onnx(path, network, strings), bits(expected, network.outputs.bits))


def gate(weight):
    unit = Unit("y", -weight - 1, ((weight, ("i0",)), (1, ("!i1",))))
    return Network(
        inputs=Alphabet(2), outputs=Alphabet(1), moore=False, latches=(), units=(unit,), output_units=("y",)
    )


def test_weights_past_single_precision_stay_exact_or_are_refused():
    network = gate(1 << 40)
    assert run_onnx(export(network, "onnx"), network, [[0, 1, 2, 3]]).ravel().tolist() == [0, 1, 0, 0]
    for to in ("onnx", "npz"):
        with pytest.raises(InputError, match="the sums of unit 'y' need more than"):
            export(gate(1 << 70), to)


def test_onnx_names_the_symbols_and_judges_the_empty_string():
    path = export("tomita1", "onnx")
    assert json.loads(onnx.load(path).metadata_props[0].value) == {"0": 0, "1": 1}
    assert run_onnx(path, solve("tomita1").network, [[]]).tolist() == [[[1]]]


@pytest.mark.parametrize(("spec", "options"), NETWORKS, ids=range(len(NETWORKS)))
def test_the_npz_arrays_are_enough_to_run_the_network(spec, options):
    network, saved = solve(spec, options).network, dict(np.load(export(spec, "npz", options)))
    terms, factors, first = saved["terms"], saved["factors"], len(saved["signals"]) - len(saved["bias"])
    words, latches = words_for(network, 40), saved["init"]
    for word, expected in zip(words, network.run(words), strict=False):
        signals = np.r_[bits(word, saved["input_bits"]), latches, np.zeros(len(saved["bias"]))]
        for unit, bias in enumerate(saved["bias"]):
            _, products, weights = terms[terms[:, 0] == unit].T
            false = factors[signals[factors[:, 1]] != factors[:, 2], 0]
            signals[first + unit] = bias + weights[~np.isin(products, false)].sum() >= 0
        assert signals[saved["outputs"]].tolist() == bits(expected.value, network.outputs.bits).tolist()
        latches = signals[saved["next"]]


@pytest.mark.parametrize("kind", ["acceptor", "mealy", "moore"])
def test_dot_loads_in_aalpy_and_runs_alike(kind):
    machine = random_machine(3, states=9, kind=kind, missing=0.05)
    automaton = load_automaton_from_file(export(machine, "dot"), kind.replace("acceptor", "dfa"))
    machine, rng = complete(machine), random.Random(1)
    for _ in range(200):
        string = rng.choices("abc", k=rng.randint(1, 8))
        last = machine.run(machine.inputs.word_of[symbol] for symbol in string)[-1]
        expected = bool(last.value) if kind == "acceptor" else machine.outputs.show(last)
        assert automaton.execute_sequence(automaton.initial_state, string)[-1] == expected


@pytest.mark.parametrize("to", ["dot", "kiss2"])
@pytest.mark.parametrize("name", ["parity", "charlotte", "tomita2", "jtag", "arbiter", "turnstile"])
def test_examples_and_their_networks_read_back(name, to):
    assert slrnn("solve", name, "--out", "solved").exit_code == 0
    for spec in (name, "solved/network.json"):
        assert slrnn("export", spec, "--to", to, "--out", f"copy.{to}").stdout == f"Wrote copy.{to}\n"
        assert slrnn("check", f"copy.{to}", name).exit_code == 0


@pytest.mark.parametrize("to", ["dot", "kiss2"])
def test_wide_tables_patterns_and_bare_networks_read_back(tmp_path, to):
    for seed, width in enumerate((3, 8, 9, 40)):
        (table := tmp_path / "table.kiss2").write_text(kiss2_text(random_table(seed, inputs=width)))
        assert distinguish(runnable(export(table, to)), runnable(table)) is None
    for network in (solve(PATTERNS).network, solve("tomita3").network, gate(5)):
        assert distinguish(runnable(export(network, to)), network) is None


@pytest.mark.parametrize("to", ["dot", "kiss2"])
def test_an_nfa_reads_back(tmp_path, to):
    (path := tmp_path / "nfa.dot").write_text(
        "digraph { __start0 -> a; __start0 -> c; c [shape=doublecircle]; a -> a [label=x]; a -> b [label=x];"
        'b -> c [label="ε"]; b -> a [label=y]; c -> b [label=z] }'
    )
    assert distinguish(runnable(export(path, to)), load(path)) is None


def test_open_entries_stay_open_on_request(tmp_path):
    (table := tmp_path / "table.kiss2").write_text(".i 1\n.o 2\n0 a b 1-\n1 b * 01\n")
    assert load(export(table, "kiss2", Options(open="free"))).moves == load(table).moves
    assert re.search("^1 a a 00$", export(table, "kiss2").read_text(), re.MULTILINE)


def names(count):
    name = st.sampled_from(ODD) | st.text(
        st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=3
    )
    return st.lists(name, min_size=count, max_size=count, unique=True)


@settings(max_examples=200)
@given(st.integers(0, 99), st.sampled_from(["acceptor", "mealy", "moore"]), names(4), names(3), names(3))
def test_odd_names_read_back(tmp_path, seed, kind, states, inputs, outputs):
    machine = random_machine(seed, states=4, kind=kind, missing=seed % 2 / 10)
    machine = replace(machine, states=tuple(states), inputs=Alphabet.named(inputs))
    machine = complete(machine if kind == "acceptor" else replace(machine, outputs=Alphabet.named(outputs)))
    for path, text in ((tmp_path / "a.dot", to_dot(machine)), (tmp_path / "a.kiss2", to_kiss2(machine))):
        path.write_bytes(text.encode())
        back = complete(readers.read(path))
        assert (back.kind, back.inputs) == (kind, machine.inputs)
        assert distinguish(back, machine) is None
    assert len(parse(to_dot(machine, drawing=True), tmp_path).nodes) == 5


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1 safe odd_ones 1", "1 safe odd_ones 0", "one output in all the rows of state 'safe'"),
        ('input 1 "1"', 'input 0 "1"', "each symbol its own word"),
    ],
)
def test_edits_that_contradict_the_notes_are_refused(old, new, message):
    path = export("tomita3", "kiss2")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        load(path)


def test_the_source_and_strangers_files_are_safe(tmp_path):
    export("parity", "dot", out="parity.dot")
    for arguments, message in (
        ("parity.dot --to dot --out parity.dot", "would replace its own source"),
        ("parity --to dot --out .", "not written by slrnn"),
        ("parity --to dot --out a.onnx", "the name ends in .onnx"),
        ("parity --to kiss2 --network minsky", "does not apply"),
    ):
        result = slrnn("export", *arguments.split())
        assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


def test_the_corpus_reads_back(corpus):
    paths = sorted((corpus / "kiss2").glob("*.kiss2"))[::3] + sorted((corpus / "dot").glob("wiki_*"))
    assert len(paths) > 15
    for path in paths:
        options = Options(labels="whole") if path.suffix == ".dot" else Options()
        for to in ("dot", "kiss2"):
            assert distinguish(runnable(export(path, to, options)), runnable(path, options)) is None, path
