import json

import pytest

from slrnn import Options, solve
from synth import storage
from synth.errors import CheckFailed, InputError
from tests.support import ROOT

SAVED = ROOT / "tests" / "saved"
PARITY = {
    "format": 1,
    "input_bits": 1,
    "input_symbols": ["0", "1"],
    "output_symbols": None,
    "moore": True,
    "latches": [{"name": "s0", "init": 0, "next": "y0"}, {"name": "s1", "init": 0, "next": "y1"}],
    "units": [
        {"name": "y0", "bias": -1, "terms": [[1, ["i0"]], [1, ["s0"]], [-1, ["s1"]]]},
        {"name": "y1", "bias": -2, "terms": [[1, ["i0"]], [1, ["s0"]], [-1, ["s1"]]]},
        {"name": "odd", "bias": -1, "terms": [[1, ["s0"]], [-1, ["s1"]]]},
    ],
    "outputs": ["odd"],
}


@pytest.fixture
def saved(tmp_path):
    def write(content):
        (tmp_path / "network.json").write_text(content if isinstance(content, str) else json.dumps(content))
        return tmp_path / "network.json"

    return write


@pytest.mark.parametrize("example", ["parity", "turnstile", "jtag", "arbiter"])
def test_a_solution_comes_back_whole(saved, example):
    solution = solve(example)
    assert storage.load(saved(storage.dumps(solution))) == solution


def test_a_network_with_no_source_keeps_its_weights(saved):
    solution = solve(saved(PARITY))
    assert json.loads(storage.dumps(solution))["units"] == PARITY["units"]
    assert (solution.source, solution.epsilon) == (None, 0)
    assert [output.value for output in solution.run([1, 0, 1, 1])] == [0, 1, 1, 0, 1]
    with pytest.raises(InputError, match="tolerate ε = 0, not 1"):
        solve(saved(PARITY), Options(epsilon=1))


def test_nothing_that_a_file_claims_is_trusted(saved):
    data = json.loads(storage.dumps(solve("parity")))
    assert solve(saved(data | {"epsilon": 9, "codes": [[], []]})) == solve("parity")
    data["latches"][0]["init"] ^= 1
    with pytest.raises(CheckFailed, match='does not fit its own source: on the string ""'):
        solve(saved(data))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{\n"format": 1,', ":2: not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        (PARITY | {"format": 2}, "reads format 1, not 2"),
        ({"format": 1}, "'input_bits' is missing"),
        (PARITY | {"outputs": ["s0"]}, "'s0' is not a unit"),
        (PARITY | {"units": PARITY["units"] * 2}, "'y0' is used twice"),
        (PARITY | {"units": [{"name": "y0", "bias": 0.5, "terms": []}]}, "the bias must be an integer"),
        (PARITY | {"units": [{"name": "y0", "bias": 0, "terms": [[1, ["y0"]]]}]}, "reads 'y0', which is no"),
        (PARITY | {"input_symbols": ["a", "b", "c"]}, "an input symbol's word must be"),
    ],
)
def test_bad_files_name_the_cause(saved, content, message):
    with pytest.raises(InputError, match=message):
        storage.load(saved(content))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('["1", 0, "00"]', '["-", 0, "00"]', "in state 'locked', two moves have guards that overlap"),
        ('"sink": null', '"sink": 1', "the sink 'open' must lead only to itself"),
        ('"source"', '"sorce"', "did you mean 'source'"),
        (
            '"moore"',
            '"mapping": {"kept": [], "loads": ["o0"], "advance": null, "restart": null}, "moore"',
            "delete its mapping",
        ),
    ],
)
def test_edits_that_would_mislead_the_checks(saved, old, new, message):
    with pytest.raises(InputError, match=message):
        storage.load(saved((SAVED / "format1" / "turnstile.json").read_text().replace(old, new)))
