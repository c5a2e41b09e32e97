import pytest

from synth.errors import InputError
from synth.model.alphabet import BYTES, Alphabet


@pytest.mark.parametrize(
    ("alphabet", "text", "words"),
    [
        (Alphabet.named("ba"), "abba", [0, 1, 1, 0]),
        (Alphabet.named("ba"), "a b", [0, 1]),
        (Alphabet.named("a "), "a a", [1, 0, 1]),
        (Alphabet.named(["01", "1"]), "1 01", [1, 0]),
        (Alphabet.named(["go", "go on", "on"]), "go on on go", [1, 2, 0]),
        (Alphabet.named("abc"), "a #3", [0, 3]),
        (Alphabet.named("#1"), "#1", [0, 1]),
        (Alphabet(1), "011", [0, 1, 1]),
        (Alphabet(3), "100 001", [4, 1]),
        (BYTES, "é ", [0xC3, 0xA9, 0x20]),
        (Alphabet.named("ab"), "", []),
    ],
)
def test_strings_as_typed(alphabet, text, words):
    assert alphabet.parse_string(text) == words


def test_an_unknown_symbol_is_named():
    with pytest.raises(InputError, match=r"'coinpush' is not a symbol .* separate symbols by spaces"):
        Alphabet.named(["coin", "push"]).parse_string("coinpush")


def test_a_word_of_the_wrong_width_is_refused():
    with pytest.raises(InputError, match="not a word of 3 bits"):
        Alphabet(3).parse_string("10")


def test_a_word_that_names_no_symbol_can_be_typed_back():
    alphabet = Alphabet.named("abc")
    assert alphabet.parse_string(alphabet.show_string([0, 3, 2])) == [0, 3, 2]


def test_a_number_of_any_length_is_refused_in_words():
    with pytest.raises(InputError, match="is not a symbol"):
        Alphabet.named(["on", "off", "idle"]).parse("#" + "9" * 5000)
