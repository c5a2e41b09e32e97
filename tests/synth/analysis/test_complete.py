from synth.analysis.complete import complete
from synth.analysis.strings import string_off_the_table
from synth.readers import read
from tests.machines import kiss2_text, random_machine, random_table
from tests.oracles import table_step


def test_a_silent_table_keeps_its_state_and_gives_zeros(tmp_path):
    rows = random_table(3, missing=0.3)
    (tmp_path / "m.kiss2").write_text(kiss2_text(rows))
    partial = read(tmp_path / "m.kiss2")
    machine = complete(partial)
    for state, name in enumerate(machine.states):
        for word in range(16):
            target, output = table_step(rows, name, f"{word:04b}")
            move = machine.move(state, word)
            assert (machine.states[move.target], move.output.text(3)) == (
                target or name,
                output.replace("-", "0"),
            )
    assert complete(partial, "free") == partial
    assert string_off_the_table(machine) is None
    *inside, last = partial.walk(string_off_the_table(partial))
    assert last is None
    assert None not in inside


def test_a_word_that_names_no_symbol_makes_the_output_undefined_for_good():
    given = random_machine(1, symbols=3)
    machine = complete(given)
    assert machine.outputs.symbols == ("undefined", "x", "y", "z")
    shown = [machine.outputs.show(output) for output in machine.run([0, 3, 0, 1])]
    assert shown == [given.outputs.show(given.run([0])[0]), *["undefined"] * 3]
    assert complete(machine) == machine


def test_an_acceptor_rejects_there_even_when_free():
    machine = complete(random_machine(1, kind="acceptor"), "free")
    assert [output.text(1) for output in machine.run([3, 0, 1])[1:]] == ["0"] * 3
