import re
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from synth.regex.checking.equivalence import Budget, difference
from synth.regex.checking.thompson import thompson
from synth.regex.syntax import parse

ATOMS = st.sampled_from(["a", "b", " ", "\n", "[ab]", ".", "^", "$", r"\b", r"\B", r"\z", "(?m:$)"])
PATTERNS = st.recursive(
    ATOMS,
    lambda inner: (
        st.builds("{}{}".format, inner, inner)
        | st.builds("(?:{}|{})".format, inner, inner)
        | st.builds("(?:{}){}".format, inner, st.sampled_from(["*", "+", "?", "{2}", "{0,2}", "{2,}"]))
    ),
    max_leaves=4,
).map(str.encode)
SHORT_STRINGS = [bytes(string) for length in range(5) for string in product(b"ab \n", repeat=length)]


@settings(max_examples=300)
@given(PATTERNS, PATTERNS, st.booleans())
def test_two_patterns_differ_just_where_re_says_so(first, second, search):
    def differ(string):
        match = re.search if search else re.fullmatch
        return bool(match(first, string)) != bool(match(second, string))

    budget = Budget(10_000_000)
    found = difference(*(thompson(parse(pattern), search, budget) for pattern in (first, second)), budget)
    assert not any(map(differ, SHORT_STRINGS)) if found is None else differ(bytes(found))
