import itertools
import re

import pytest

from slrnn.options import Options
from slrnn.stages import matchers
from synth.errors import InputError
from synth.model.nfa import Nfa
from synth.readers import Reading, read


def classic(tmp_path, moves, kind="fa", names=("p", "q"), wrap="automaton"):
    """Two states: the first is initial, the second final. `moves` are (from, read, to[, output])."""
    marks = ["<initial/><output>low</output>", "<final/><output>high</output>"]
    body = "".join(f'<state id="{k}" name="{name}">{marks[k]}</state>\r\n' for k, name in enumerate(names))
    for source, label, target, *output in moves:
        body += f"<transition><from>{source}</from><to>{target}</to><read>{label}</read>"
        body += f"<transout>{''.join(output)}</transout></transition>&#13;\n"
    path = tmp_path / "drawn.jff"
    inner = f"<{wrap}>{body}</{wrap}>" if wrap else body
    path.write_text(f'<?xml version="1.0"?><structure><type>{kind}</type>{inner}</structure>', "utf-8-sig")
    return path


def assert_language(machine, pattern, letters, length=6):
    runners = [machine] + ([matchers.solve(machine, Options()).network] if isinstance(machine, Nfa) else [])
    for string in ("".join(s) for n in range(length + 1) for s in itertools.product(letters, repeat=n)):
        for runner in runners:
            verdict = runner.run([machine.inputs.word_of[letter] for letter in string])[-1].value
            assert verdict == bool(re.fullmatch(pattern, string)), string


@pytest.mark.parametrize("wrap", ["automaton", None])
@pytest.mark.parametrize("empty", ["", "λ"])
def test_empty_moves_and_strings(tmp_path, wrap, empty):
    path = classic(tmp_path, [(0, "a", 0), (0, empty, 1), (1, "ab", 1), (1, "b", 1)], wrap=wrap)
    assert_language(read(path), "a*(ab|b)*", "ab")


@pytest.mark.parametrize(
    ("label", "doubt", "labels", "symbols"),
    [
        ("0, 1", "list", "list", ("0", "1")),
        ("[0-2]", "list", "list", ("0", "1", "2")),
        ("coin", "name", "whole", ("coin",)),
        ("10", "name", "string", ("0", "1")),
        ("a+b*", "regular expression", "whole", ("a+b*",)),
    ],
)
def test_a_doubtful_label_needs_the_option(tmp_path, label, doubt, labels, symbols):
    path = classic(tmp_path, [(0, label, 1)])
    with pytest.raises(InputError, match=f"{re.escape(repr(label))}.*{doubt}.*--labels {labels}"):
        read(path)
    assert read(path, Reading(labels=labels)).inputs.symbols == symbols


@pytest.mark.parametrize(("kind", "outputs"), [("mealy", ["x", ""]), ("moore", ["low", "high", "low"])])
def test_machines_with_outputs(tmp_path, kind, outputs):
    machine = read(classic(tmp_path, [(0, "a", 1, "x"), (1, "a", 0)], kind))
    assert [machine.outputs.show(cube) for cube in machine.run([0, 0])] == outputs


def test_states_of_one_name_stay_apart(tmp_path):
    assert_language(read(classic(tmp_path, [(0, "a", 1), (1, "a", 0)], names="ss")), "a(aa)*", "a")


def test_version_8_with_named_symbols(tmp_path):
    def state(k, tag="state"):
        return f"<{tag}><name>q{k}</name><id>{k}</id></{tag}>"

    parts = {
        "input_alph": "<symbol>go</symbol><symbol>stop</symbol><symbol>idle</symbol>",
        "state_set": state(0) + state(1),
        "start_state": state(0),
        "final_states": state(1),
        "transition_set": f"<fsa_trans><input>go stop</input>{state(0, 'from')}{state(1, 'to')}</fsa_trans>",
    }
    body = "".join(f'<structure type="{name}">{text}</structure>' for name, text in parts.items())
    path = tmp_path / "new.jflap"
    path.write_text(f'<structure type="editor_panel"><structure type="fsa">{body}</structure></structure>')
    machine = read(path)
    assert machine.inputs.symbols == ("go", "idle", "stop")
    assert [cube.value for cube in machine.run([0, 2])] == [0, 0, 1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("<type>fa", "<type>pda", "'pda' is no finite state machine"),
        ("<to>1", "<to>7", "state id '7'"),
        ('id="1"', 'id="0"', "same id"),
        ("<initial/>", "", "--start"),
        ("</structure>", "", "plain XML"),
        ("<structure>", '<!DOCTYPE s [<!ENTITY e "a">]><structure>', "plain XML"),
    ],
)
def test_broken_files(tmp_path, old, new, message):
    path = classic(tmp_path, [(0, "a", 1)])
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(InputError, match=f"drawn.jff: .*{message}"):
        read(path)


@pytest.mark.parametrize(
    ("name", "pattern", "letters"),
    [("jflap4_ex0.1a.jff", "((a|b)a)*a", "ab"), ("jflap8_Slide01Pag22.jflap", "1*0+1[01]*", "01")],
)
def test_real_files(corpus, name, pattern, letters):
    assert_language(read(corpus / "jflap" / name), pattern, letters)
