import pytest

from synth.errors import InputError
from synth.readers import Reading, read


def saved(tmp_path, content):
    path = tmp_path / "rules.regex"
    path.write_bytes(content)
    return path


@pytest.mark.parametrize(
    "content",
    [
        b"get \n\xc3\xa9+\n",
        b"\xef\xbb\xbfget \r\n\xc3\xa9+",
        b"\n(?# requests)\nget \n \t\n\xc3\xa9+\n\n",
    ],
)
def test_layout_changes_nothing_and_a_last_space_is_kept(tmp_path, content):
    patterns = read(saved(tmp_path, content), Reading(search=True))
    assert (patterns.patterns, patterns.search) == ((b"get ", "é+".encode()), True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a\n\n(b)\\1\n", r"rules.regex:3: pattern 1, .*back-reference at position 3"),
        (b"a\n# web\n", r"rules.regex:2: .*comment or a pattern"),
        (b"a\nb  \n", r"rules.regex:2: .*padding"),
        (b"a\t\nb\n", r"rules.regex:1: .*padding"),
        pytest.param(b"a\n" * 5000, r"rules.regex:4097: .*at most 4,096", id="too many"),
        (b"\n\n", r"rules.regex: .*not 0"),
        (b"a\n\xff\n", r"rules.regex:2: .*UTF-8"),
    ],
)
def test_errors_name_the_line(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path, content))
