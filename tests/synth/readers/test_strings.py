import pytest

from synth.errors import InputError
from synth.readers.strings import read_strings

EXPECTED = {(): True, ("0", "1"): False, ("1", "1", "0"): True}


@pytest.fixture
def read(tmp_path):
    def read(text, name="strings.txt", known=()):
        (tmp_path / name).write_bytes(text.encode())
        return {string: entry.label for string, entry in read_strings(tmp_path / name, known).entries.items()}

    return read


@pytest.mark.parametrize(
    "text",
    [
        "3 2\n1 0\n0 2 0 1\n1 3 1 1 0\n",
        "\ufeff# mine\r\n3\t2\r\n\r\n1 0\r\n0  2 0 1 # note\r\n1 3 1 1 0",
        "1 0\n0 2 0 1\n1 3 1 1 0\n",
        "+\n- 0 1\n+ 1 1 0\n+ 1 1 0\n",
        "+\n-01\n+110\n",
        "+1,\n-1,01\n+1,110\n",
        "string,label\n,1\n01,0\n110,1\n",
    ],
)
def test_the_format_is_told_from_the_content(read, text):
    assert read(text) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        ",1\n01,0\n110,1\n",
        "+,ε\n-,0 1\n+,1 1 0",
        "My strings, May;;\n;;\nID;Label;String\n1;TRUE;\n2;FALSE;01\n;;\n3;TRUE;110\n",
        'sep=;\r\nWort;Klasse\r\n"";accept\r\n="01";reject\r\n"110";accept\r\n',
        "Words\tAccepted\n\tyes\n01\tno\n110\tyes\n",
        "Examples\n\nstring, label\n, 1\n01, -1\n110, +1\n",
    ],
)
def test_csv_as_spreadsheets_save_it(read, text):
    assert read(text, "strings.csv") == EXPECTED


def test_symbols_may_be_words(read):
    assert read("up down,1\nup,0\n", "a.csv") == {("up", "down"): True, ("up",): False}
    assert read("up,0\n", "a.csv", known={"up"}) == {("up",): False}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("+ 0 1\n- 1\n- 0 1\n", ":3: the string '01' is accepted on line 1 and rejected on line 3"),
        ("-\n+\n", "the empty string is accepted on line 2 and rejected on line 1"),
        ("3 2\n1 1 0\n", ":1: the file seems cut short"),
        ("1 2\n1 3 0 1\n", ":2: the length is given as 3, but 2 symbols follow"),
        ("1 2\n-1 1 0\n", ":2: '-1' marks a string with no label"),
        ("+ 0\n1 1\n", ":2: each line must start with"),
        ("+ 0 # why\n", ":1: # may start a comment or be a symbol"),
        ("+ 0 1\n- 011\n", ":2: '011' may be one symbol or several"),
        ("0,1\n1,0\n", ":1: cannot tell which column is which"),
        ("011,maybe\n01,1\n10,0\n", ":1: 'maybe' is not a label"),
        ("string,label\n01,1\n10,\n", ":3: this row has no label"),
        ("label,string\n1,0,1\n", ":2: this row has more cells than the header"),
        ("string,label\n1.01E+15,1\n", ":2: a spreadsheet has turned a string into the number"),
        ("string,label\na,1\nb,0\nc,-1\n", "both 0 and -1"),
        ("hello\n", "not a file of labelled strings"),
        ("", "holds no labelled string"),
        ("+" + " 0" * 1001, "a string of 1,001 symbols; the limit is 1,000"),
        ("+ " + " ".join(map(str, range(257))), "256 different symbols"),
    ],
    ids=lambda value: value[:30],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_the_contests_files(corpus):
    for path in sorted((corpus / "strings").iterdir()):
        rows = [line.split() for line in path.read_text().splitlines()]
        if "stamina" in path.name:
            expected = {tuple(row[1:]): row[0] == "+" for row in rows}
        else:
            expected = {tuple(row[2:]): row[0] == "1" for row in rows[1:]}
        assert {string: entry.label for string, entry in read_strings(path).entries.items()} == expected
