import random

import pytest

from synth.errors import InputError
from synth.readers import Reading, read
from tests.machines import kiss2_text, random_table
from tests.oracles import table_step

TABLE = ".i 2\n.o 2\n.p 3\n.s 2\n0- a a 00\n1- a b 1-\n-- b a 01\n"


@pytest.fixture
def table(tmp_path):
    def load(text, **reading):
        (tmp_path / "m.kiss2").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read(tmp_path / "m.kiss2", Reading(**reading))

    return load


def assert_means(machine, rows, words):
    for state, name in enumerate(machine.states):
        for word in words:
            move = machine.move(state, word)
            target = None if move.target is None else machine.states[move.target]
            got = target, move.output.text(machine.outputs.bits)
            assert got == table_step(rows, name, f"{word:0{machine.inputs.bits}b}")


@pytest.mark.parametrize("seed", range(10))
def test_a_random_table_means_what_its_rows_say(table, seed):
    rows = random_table(seed)
    assert_means(table(kiss2_text(rows)), rows, range(16))


def test_overlapping_rows_each_add_what_they_specify(table):
    rows = [
        ("1--", "*", "*", "1--"),
        ("-1-", "a", "b", "-0-"),
        ("--1", "a", "b", "--1"),
        ("0-0", "b", "a", "000"),
    ]
    machine = table(kiss2_text(rows))
    assert machine.states[machine.start] == "a"
    assert_means(machine, rows, range(8))


@pytest.mark.parametrize(
    "variant",
    [
        TABLE.replace("\n", "\r\n"),
        "\ufeff" + TABLE,
        TABLE.replace(" ", "\t"),
        TABLE.replace(".i", ".I").replace(".o", ".O") + ".E",
        TABLE.replace("\n", "\n\n"),
        "# a title\n" + TABLE.replace("\n", "  # a remark\n"),
        TABLE.replace("\n", "#remark\n"),
        TABLE.rstrip(),
        TABLE.replace(".p 3\n.s 2", ".p 2\n.s 7"),
        TABLE.replace(".p 3", ".p 9") + ".e\n",
        TABLE[TABLE.index("0-") :],
        ".model m\n.start_kiss\n" + TABLE + ".end_kiss\n.code a 0\n.code b 1\n.end\n",
    ],
)
def test_files_as_people_save_them(table, variant):
    assert table(variant) == table(TABLE)


def test_names_stay_whole(table):
    machine = table('.r 1\n0 01 1 0\n1 1 a:"b" 1\n- a:"b" x#y 0\n')
    assert machine.states == ("01", "1", 'a:"b"', "x#y")
    assert machine.start == 1


def test_labels_and_a_chosen_start(table):
    machine = table(".ilb go stop\n.ob x y\n" + TABLE, start="b")
    assert (machine.inputs.bit_names, machine.outputs.bit_names, machine.start) == (
        ("go", "stop"),
        ("x", "y"),
        1,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            TABLE + "11 a a 10\n",
            r":8: this row contradicts line 6: in state 'a', on the input 11, their next states",
        ),
        (TABLE + "10 * * 00\n", r":8: this row contradicts line 6: .* their outputs differ"),
        (TABLE + "111 b a 01\n", r":8: the input '111' is 3 wide, but the table's is 2"),
        (TABLE + "11 b a 0?\n", r":8: the output '0\?' may hold only"),
        ("", r":1: the table has no rows"),
        (TABLE[:-6], r":7: a row needs 4 fields"),
        (TABLE[: TABLE.rindex("--")], r":6: the file seems cut short"),
        (".r c\n" + TABLE, r":1: the start state 'c' is in no row"),
        ("1 * * 1\n", r":1: no start state"),
        (".i 999999999\n1 a a 1\n", r":1: .i must be from 1 to 512"),
        (TABLE + ".e\n00 c c 00\n", r":9: a row after the end"),
        (TABLE.encode("utf-16"), "save the file as UTF-8"),
    ],
)
def test_bad_tables_name_the_line_and_the_cause(table, text, message):
    with pytest.raises(InputError, match=message):
        table(text)


def test_real_tables_mean_what_their_rows_say(corpus):
    rng = random.Random(1)
    for path in sorted(corpus.glob("kiss2/*.kiss2")):
        lines = [line.split() for line in path.read_text().splitlines()]
        rows = [tuple(words) for words in lines if len(words) == 4 and words[0][0] not in ".#"]
        words = [
            int("".join(rng.choice("01") if c == "-" else c for c in row[0]), 2)
            for row in rng.choices(rows, k=12)
        ]
        assert_means(read(path), rows, words)


def test_a_blif_model_with_logic_beside_its_table(table):
    text = f".inputs p \\\n q\n.latch n s 0\n.start_kiss\n{TABLE}.end_kiss\n.names p s n\n11 1\n.end\n"
    assert table(text) == table(".ilb p q\n" + TABLE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace("-- b a", "-- b A"), ":7: 'A' has no rows, but 'a' has"),
        (TABLE + "11 - b 1-\n", ":8: the present state - may be every state"),
    ],
)
def test_a_slip_adds_no_state(table, text, message):
    with pytest.raises(InputError, match=message):
        table(text)
