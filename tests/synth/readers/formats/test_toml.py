import pytest

from slrnn.queries import strings
from synth.analysis.complete import complete
from synth.errors import InputError
from synth.readers import read

ACCEPTOR = 'start = "a"\naccept = ["b"]\n[transitions]\na = { 0 = "a", 1 = "b" }\nb = { 0 = "b" }\n'
BITS = """input_bits = ["go", "stop"]
output_bits = 2
start = "idle"
[transitions.idle]
"10" = ["busy", "01"]
"*" = ["idle", "00"]
[transitions.busy]
"-1" = ["idle", "1-"]
"""


@pytest.fixture
def typed(tmp_path):
    def load(text):
        (tmp_path / "m.toml").write_bytes(text.encode())
        return read(tmp_path / "m.toml")

    return load


def answer(machine, text):
    return " ".join(strings.result(machine, complete(machine).run(machine.inputs.parse_string(text))))


@pytest.mark.parametrize(
    "variant",
    [
        ACCEPTOR.replace("\n", "\r\n"),
        "\ufeff" + ACCEPTOR.rstrip(),
        ACCEPTOR.replace("start", "START").replace("transitions", "Transitions"),
        ACCEPTOR.replace(" ", "\t").replace("\n", " # remark\n\n"),
        ACCEPTOR.replace('["b"]', '"b"'),
        ACCEPTOR.replace('b = { 0 = "b" }', 'b.0 = "b"'),
    ],
)
def test_files_as_people_save_them(typed, variant):
    assert typed(variant) == typed(ACCEPTOR)


def test_an_acceptor_rejects_on_a_missing_transition(typed):
    assert [answer(typed(ACCEPTOR), text) for text in ("010", "011", "0110")] == [
        "accept",
        "reject",
        "reject",
    ]


def test_a_moore_machine_with_numbers_for_names_and_a_star(typed):
    text = 'start = 1\ninputs = ["a", "b", "c"]\n[transitions]\n1 = { a = 2, "*" = 1 }\n2 = { "*" = 1 }\n'
    assert answer(typed(text + '[outputs]\n1 = "lo"\n2 = "hi"\n'), "cab") == "lo lo hi lo"


def test_a_table_of_bits(typed):
    machine = typed(BITS)
    assert machine.inputs.bit_names == ("go", "stop")
    assert answer(machine, "11 10 00 01") == "00 01 00 10"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r":1: there is no \[transitions\]"),
        (ACCEPTOR[:-4], ":5: not valid TOML"),
        (ACCEPTOR.replace('start = "a"\n', ""), ":1: no start state"),
        (ACCEPTOR.replace('0 = "b"', '0 = "bb"'), ":5: 'bb' is not a state"),
        (ACCEPTOR.replace('["b"]', '["c"]'), ":2: 'c' is not a state"),
        (ACCEPTOR.replace("accept", "accepts"), ":2: unknown or repeated key 'accepts'"),
        (ACCEPTOR.replace('1 = "b"', '0 = "b"'), ":4: not valid TOML"),
        (ACCEPTOR.replace('1 = "b"', "1 = true"), ":4: '1' needs a name"),
        (ACCEPTOR + '[outputs]\na = "x"\n', "exactly one of"),
        (BITS.replace('"-1"', '"1"'), ":8: '1' must be 2 of 0, 1 and -"),
        (
            BITS + '"1-" = ["busy", "10"]\n',
            ":7: this row contradicts another: in state 'busy', on the input 11",
        ),
        ("a = " + "[" * 100_000, "too deeply nested"),
    ],
)
def test_bad_files_name_the_line_and_the_cause(typed, text, message):
    with pytest.raises(InputError, match=message):
        typed(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ACCEPTOR.replace('{ 0 = "b"', '{ "0,1" = "b"'), ":5: '0,1' may be a list"),
        (ACCEPTOR.replace('{ 0 = "b"', '{ "-" = "b"'), ":5: .*input_bits = 1"),
        (ACCEPTOR + '"*" = { 1 = "a" }', ":6: .* not every state"),
        pytest.param("a." * 100_000 + "a = 1", ":1: a key has more than 100", id="dotted"),
    ],
)
def test_shorthand_and_long_keys_are_refused(typed, text, message):
    with pytest.raises(InputError, match=message):
        typed(text)
