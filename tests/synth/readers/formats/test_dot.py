import random

import pytest
from aalpy.utils import load_automaton_from_file

from slrnn.queries import strings
from synth.analysis.complete import complete
from synth.analysis.strings import random_string
from synth.errors import InputError
from synth.model.nfa import Nfa
from synth.readers import Reading, read

MEALY = 'digraph g {\n__start0 -> a;\na -> b [label="x / 0"];\nb -> a [label="y / 1"];\n}\n'


@pytest.fixture
def diagram(tmp_path):
    def load(text, **reading):
        (tmp_path / "m.dot").write_bytes(text.encode())
        return read(tmp_path / "m.dot", Reading(**reading))

    return load


def graph(*lines):
    return "digraph {\n" + "\n".join(lines) + "\n}\n"


def answer(machine, text):
    return " ".join(strings.result(machine, machine.run(machine.inputs.parse_string(text))))


@pytest.mark.parametrize(
    "variant",
    [
        MEALY.replace("\n", "\r\n"),
        "\ufeff" + MEALY,
        MEALY.replace("digraph", "DIGRAPH").replace("label", "LABEL"),
        MEALY.replace(";\n", "\t// remark\n\n"),
        "/* title */\nstrict " + MEALY.rstrip(),
        MEALY.replace(" / ", "/"),
        MEALY.replace("__start0 -> a", "go [shape=point]; go -> a"),
        MEALY.replace("__start0 -> a", '"" -> a'),
        MEALY.replace("__start0 -> a", "a [initial=true]"),
        MEALY.replace('"x / 0"', "<x<br />0>"),
        MEALY.replace("}", "b -> b [style=invis] }"),
    ],
)
def test_files_as_people_save_them(diagram, variant):
    assert diagram(variant) == diagram(MEALY)


def test_a_strict_graph_keeps_parallel_edges(diagram):
    machine = diagram("strict " + graph("I -> a", 'a -> a [label="x/0"]', 'a -> a [label="y/1"]'))
    assert answer(machine, "xy") == "0 1"


@pytest.mark.parametrize(
    "labels", [("a|0", "b|1"), ("{ a | 0 }", "{ b | 1 }"), ("a / 0", "b / 1"), ("a/0", "b/1")]
)
def test_moore_outputs(diagram, labels):
    nodes = [f'{name} [label="{label}"]' for name, label in zip("ab", labels, strict=True)]
    assert answer(diagram(graph(*nodes, "__start0 -> a", "a -> b [label=x]")), "x") == "0 1"


def test_bare_labels_are_outputs_when_they_repeat_or_when_told(diagram):
    edges = "__start0 -> a", "a -> b [label=x]", "b -> c [label=x]"
    assert answer(diagram(graph("a [label=N] b [label=A] c [label=N]", *edges)), "xx") == "N A N"
    distinct = graph("a [label=N] b [label=A] c [label=Z]", *edges)
    with pytest.raises(InputError, match="--kind moore"):
        diagram(distinct)
    assert answer(diagram(distinct, kind="moore"), "xx") == "N A Z"


def test_html_labels_list_their_inputs(diagram):
    machine = diagram(graph("__start0 -> a", "a -> a [label=<x | y &amp; z<br />p / q>]"))
    assert (machine.inputs.symbols, machine.outputs.symbols) == (("x", "y & z"), ("p / q",))


def test_odd_names_stay_whole(diagram):
    machine = diagram(
        graph(
            '__start0 -> "a:b"',
            r'"a:b" -> "c \"d\"" [label="A(V,V)+B|C;& / 01"]',
            '"a:b" -> 01 [label="1 / 1"]',
            '01 -> 1 [label="01 / 1"]',
        )
    )
    assert machine.states == ("a:b", 'c "d"', "01", "1")
    assert (machine.inputs.symbols, machine.outputs.symbols) == (("01", "1", "A(V,V)+B|C;&"), ("01", "1"))


def test_a_comma_needs_an_answer(diagram):
    text = graph("__start0 -> a", "a [shape=doublecircle]", 'a -> a [label="0, 1"]')
    with pytest.raises(InputError, match=r":4: the label '0, 1' may be a list .* --labels list"):
        diagram(text)
    assert diagram(text, labels="list").inputs.symbols == ("0", "1")
    assert diagram(text, labels="whole").inputs.symbols == ("0, 1",)


def test_each_line_of_a_mealy_label_is_a_transition(diagram):
    assert answer(diagram(graph("__start0 -> a", r'a -> a [label="x/0\ny/1\l"]')), "yx") == "1 0"


def test_empty_moves_and_choices_make_an_nfa(diagram):
    nfa = diagram(
        graph("__start0 -> a", "c [shape=doublecircle]", 'a -> b [label="ε"]', "b -> {b c} [label=x]")
    )
    assert isinstance(nfa, Nfa)
    assert [answer(nfa, text) for text in ("", "x", "xx")] == ["reject", "accept", "accept"]


def test_flexfringe_states_accept_where_strings_of_type_one_end(diagram):
    machine = diagram(
        graph(
            "I -> 0",
            '0 [label="0 #9 fin: 0:2 , \n path: 1:7 , "]',
            '1 [label="1 #7 fin: 1:7 , \n path: "]',
            '0 -> 1 [label="a "]',
        )
    )
    assert [answer(machine, text) for text in ("", "a")] == ["reject", "accept"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ":1: the file holds no graph"),
        (MEALY[:-3], ":4: not valid DOT, or cut short"),
        (MEALY[:-8], ":4: not valid DOT, or cut short"),
        (MEALY.replace("b -> a", "b => a"), ":4: not valid DOT"),
        (MEALY + MEALY, "more than one graph"),
        (MEALY.replace("__start0 -> a;", ""), ":3: no start state"),
        (
            MEALY.replace("}", 'a -> a [label="x / 1"] }'),
            ":[35]: the state 'a' has two moves for the input 'x'",
        ),
        (MEALY.replace("y / 1", "y"), ":4: the label 'y' has no output"),
        (MEALY.replace("}", "__start0 -> b }"), "2 start states"),
        (MEALY.replace("}", "a [shape=doublecircle] }"), "as acceptor or as mealy; say which with --kind"),
        pytest.param(
            graph(" -> ".join(["{" + " ".join(map(str, range(3000))) + "}"] * 2)), "the limit is", id="sets"
        ),
        pytest.param("digraph" + "{" * 100_000, "nested too deeply", id="nesting"),
        ("graph { a -- b }", "must be a digraph"),
    ],
)
def test_bad_diagrams_name_the_line_and_the_cause(diagram, text, message):
    with pytest.raises(InputError, match=message):
        diagram(text)
    assert answer(diagram(MEALY), "xy") == "0 1"


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("aalpy_CC2650", "mealy"),
        ("aalpy_tcp_server_ubuntu_trans", "mealy"),
        ("aalpy_car_alarm", "moore"),
        ("aalpy_coffee_moore", "moore"),
        ("aalpy_tomita_3", "dfa"),
    ],
)
def test_real_diagrams_run_as_in_aalpy(corpus, name, kind):
    path = corpus / "dot" / f"{name}.dot"
    machine, theirs, rng = complete(read(path)), load_automaton_from_file(path, kind), random.Random(1)
    spelled = {str(symbol).strip(): symbol for symbol in theirs.get_input_alphabet()}
    for _ in range(30):
        words = random_string(machine, 15, rng)
        want = theirs.execute_sequence(
            theirs.initial_state, [spelled[machine.inputs.show(word)] for word in words]
        )
        got = machine.run(words)[-len(words) :]
        assert [bool(o.value) if kind == "dfa" else machine.outputs.show(o) for o in got] == [
            output if kind == "dfa" else str(output).strip() for output in want
        ]


ACCEPTOR = graph("b [shape=doublecircle]", "I -> a", "a -> b [label=x]", "b -> a [label=y]")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I -> a", "go [shape=point]; go -> a [label=start]"),
        ("I -> a", "I -> a; pad [style=invis]; pad -> b [style=invis]"),
        ("I -> a", "I -> a; why [shape=note]; why -> b [arrowhead=none]"),
        ("I -> a", "I -> a; title [shape=box]"),
        ("I -> a", "I -> a; subgraph cluster_legend { k [shape=doublecircle]; j -> k [label=move] }"),
        ("b [shape=doublecircle]", "b; F [shape=point]; b -> F"),
        ("a -> b [label=x]", "b -> a [label=x, dir=back]"),
        ("a -> b [label=x]", "a:n -> b:s [taillabel=x]"),
        ("label=x", "label=<<i>x</i>>"),
        ("label=x", 'label="&#120;"'),
    ],
)
def test_ways_to_draw_one_acceptor(diagram, old, new):
    assert diagram(ACCEPTOR.replace(old, new)) == diagram(ACCEPTOR)


@pytest.mark.parametrize("label", ["x|z", "x z", "x or z", "x-z", "else"])
def test_shorthand_needs_an_answer(diagram, label):
    text = ACCEPTOR.replace("label=y", f'label="{label}"').replace("}", "apart -> apart [label=z] }")
    with pytest.raises(InputError, match=r":5: .* --labels list"):
        diagram(text)
    assert answer(diagram(text, labels="list"), "xxx") == "accept"
    assert label in diagram(text, labels="whole").inputs.symbols


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MEALY + 'b -> b [label="x / 1"]', ":6: this is outside the graph, which the } on line 5 ends"),
        (MEALY.replace("x / 0", "x/0 y/1"), ":3: .* --labels list"),
        (MEALY.replace("x /", "00 /").replace("y /", "1- /"), ":4: .*input_bits=2"),
        (ACCEPTOR.replace("}", "why [shape=plaintext]; why -> b }"), ":6: .* or be a remark"),
    ],
)
def test_what_would_give_another_machine_is_refused(diagram, text, message):
    with pytest.raises(InputError, match=message):
        diagram(text)


def test_a_space_or_a_bar_is_part_of_a_name_unless_the_parts_are_symbols(diagram):
    machine = diagram(graph("__start0 -> a", 'a -> a [label="p q / 0"]', 'a -> a [label="p|r / 1"]'))
    assert machine.inputs.symbols == ("p q", "p|r")
