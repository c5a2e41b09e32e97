"""The page in Chromium, read as its reader would: from the tape, the tables and what is lit."""

import random
import re
from dataclasses import replace

import pytest

from slrnn.options import Options
from slrnn.queries.strings import result
from slrnn.report import content, layout, page
from slrnn.results.summary import facts
from slrnn.stages.solving import solve
from synth.analysis.strings import random_string
from synth.model.alphabet import Alphabet
from synth.model.machine import Machine
from synth.model.network import Latch, Network, Unit
from synth.model.nfa import Arc, Nfa
from synth.model.patterns import Patterns
from synth.model.words import Cube
from tests.machines import kiss2_text, random_machine, random_table

# Steps from the start to the end, turning each step's pages of neurons.
READ_EVERY_STEP = """() => {
  const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
  const [menu, back, on] = document.querySelectorAll("#neurons .tools :is(select, button)");
  if (menu) { menu.selectedIndex = 0; menu.dispatchEvent(new Event("change")); }
  const [forward, steps] = [document.getElementById("forward"), []];
  document.getElementById("first").click();
  for (;; forward.click()) {
    const sums = {};
    while (back && !back.disabled) back.click();
    for (;; on.click()) {
      for (const row of document.querySelectorAll("#neurons tbody tr"))
        sums[row.cells[0].textContent] = row.querySelector(".sum").textContent;
      if (!on || on.disabled) break;
    }
    const [state] = texts("#tape .state .now");
    const [output] = texts("#tape .output .now");
    steps.push({ sums, state, output, latches: texts("#latches .lit"), lit: texts(".state.lit title") });
    if (forward.disabled) return steps;
  }
}"""

NFA = Nfa(
    name="nfa",
    inputs=Alphabet.named("ab"),
    states=("p", "q", "r", "s"),
    starts=frozenset({0}),
    accepting=frozenset({3}),
    arcs=(Arc(0, 0, 0), Arc(0, 1, 0), Arc(0, 0, 1), Arc(1, None, 2), Arc(2, 1, 3), Arc(3, None, 1)),
)
AWKWARD = [
    "</script><script>document.title='run'</script>",
    "<img src=x onerror=alert(1)>",
    "<!--<script>",
    "a\"b'c",
    "&amp;&",
    "\\N\\l\\",
    "{{7*7}}|<b>",
    "__proto__",
    "状態😀",
]


def texts(tab, selector):
    return tab.locator(selector).all_text_contents()


def number(text):
    return int(text.replace("−", "-"))


def assert_steps_as_python(tab, solution, words):
    network, source = solution.network, solution.source
    tab.fill("#string", network.inputs.show_string(words))
    steps, contents = tab.evaluate(READ_EVERY_STEP), network.start
    assert len(steps) == len(words) + 1
    for k, (shown, word) in enumerate(zip(steps, [*words, 0], strict=True)):
        following, output, sums = network.step(contents, word)
        assert shown["latches"] == [network.latches[latch].name for latch in sorted(contents)]
        expected = {unit.name: total for unit, total in zip(network.units, sums, strict=True)}
        known = {name: number(text) for name, text in shown["sums"].items() if text != "–"}
        assert known == expected if k < len(words) else known.items() <= expected.items()
        if (k < len(words) or network.moore) and not isinstance(source, Patterns):
            assert [shown["output"]] == result(network, [Cube.exact(output, network.outputs.bits)])
        if isinstance(source, Machine) and (state := source.walk(words)[k]) != source.sink:
            assert {shown["state"]} == set(shown["lit"]) == {source.states[state]}
        if isinstance(source, Nfa):
            assert sorted(shown["lit"]) == sorted(source.states[state] for state in source.walk(words)[k])
        contents = following


def table(tmp_path, text):
    path = tmp_path / "table.kiss2"
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    ("machine", "options"),
    [
        ("parity", {}),
        ("tomita4", {"network": "first"}),
        ("tomita3", {"network": "layered", "epsilon": 3}),
        ("jtag", {"network": "higher"}),
        ("turnstile", {"network": "minsky"}),
        ("arbiter", {"optimize": "area", "effort": 0.05, "open": "hold"}),
        (random_machine(1, kind="moore", missing=0.1), {"network": "goudreau"}),
        (random_machine(2, symbols=5), {"inputs": "onehot", "network": "minsky"}),
        (random_machine(3, states=1), {}),
    ],
    ids=lambda value: getattr(value, "name", str(value)),
)
def test_a_machine_steps_as_in_python(show, machine, options):
    solution = solve(machine, Options(**options))
    assert_steps_as_python(show(solution), solution, random_string(solution.source, 10, random.Random(1)))


@pytest.mark.parametrize(("inputs", "outputs"), [(27, 5), (70, 60)])
def test_wide_words_keep_every_bit(show, tmp_path, inputs, outputs):
    solution = solve(table(tmp_path, kiss2_text(random_table(4, states=4, inputs=inputs, outputs=outputs))))
    assert_steps_as_python(show(solution), solution, random_string(solution.source, 5, random.Random(1)))


def test_a_network_with_no_source_and_weights_past_53_bits(show):
    big = (1 << 70) + 1
    units = (
        Unit("y", -big, ((big, ("i0", "!s")), (big + 2, ("!i0", "s")))),
        Unit("o", -1, ((1, ("s",)),)),
    )
    bit = Alphabet(1)
    network = Network(
        inputs=bit, outputs=bit, moore=True, latches=(Latch("s", 0, "y"),), units=units, output_units=("o",)
    )
    solution = solve(network)
    tab = show(solution)
    assert_steps_as_python(tab, solution, [1, 0, 1, 1])
    assert texts(tab, ".state title") == ["q0", "q1"]
    assert "names no source" in tab.inner_text("#source")


def test_a_network_with_too_many_states_of_its_own_still_steps(show, monkeypatch):
    monkeypatch.setattr(content, "MAX_EXTRACTED_STATES", 2)
    solution = solve(solve("mod5").network)
    tab = show(solution)
    assert_steps_as_python(tab, solution, [1, 0, 1, 1])
    assert "too many to list" in tab.inner_text("#source")
    assert all(text.startswith("≥") for text in texts(tab, ".margin"))


def test_an_nfa_lights_every_active_state(show):
    solution = solve(NFA)
    assert_steps_as_python(show(solution), solution, [1, 0, 1, 1, 0, 0, 1])


def test_patterns_match_as_re_does(show):
    patterns = (rb"a(b|c)*d", rb"\d+\n", rb"\bc\\", "é$".encode(), rb"</script>\x00")
    solution = solve(Patterns(name="rules", patterns=patterns, search=True))
    tab = show(solution)
    assert texts(tab, ".patterns li") == [pattern.decode() for pattern in patterns]
    for typed, text in [("xabcd 12\\n", b"xabcd 12\n"), (" c\\\\é", " c\\é".encode()), ("ac\\", b"ac\\")]:
        tab.fill("#string", typed)
        assert texts(tab, ".patterns .lit") == [each.decode() for each in patterns if re.search(each, text)]
    assert_steps_as_python(tab, solution, list(b"ad\xff1\n"))
    assert texts(tab, "#tape .output .now") == ["match 0, 1"]


def test_thousands_of_latches(show):
    words = [f"{k:03}-{k * 7919:08x}".encode() for k in range(300)]
    solution = solve(Patterns(name="many", patterns=tuple(words), search=True))
    assert len(solution.network.latches) > 2000
    tab = show(solution)
    tab.fill("#string", f"..{words[299].decode()}")
    assert texts(tab, ".patterns .lit") == [words[299].decode()]
    assert tab.locator("*").count() < 2000


def test_500_states_show_the_neighbourhood(show):
    solution = solve(random_machine(5, states=500, symbols=4))
    machine, tab = solution.source, show(solution)
    assert "only the neighbourhood is drawn" in tab.inner_text("#source")
    goal = list(machine.routes())[-1]
    tab.select_option("#source select", label=machine.states[goal])
    assert machine.walk(machine.inputs.parse_string(tab.input_value("#string")))[-1] == goal
    assert texts(tab, ".state.lit title") == [machine.states[goal]]
    targets = {machine.states[move.target] for move in machine.moves[goal]}
    assert targets <= set(texts(tab, ".state title"))
    assert tab.locator("g.state").count() <= 13


def test_a_diagram_too_large_for_its_panel_is_offered(show):
    solution = solve(random_machine(1, states=26))
    tab = show(solution)
    assert tab.locator("g.state").count() <= 13
    tab.click("text=Whole diagram")
    assert texts(tab, ".state title") == [f"q{k}" for k in range(26)]


def test_names_stay_text(show):
    machine = random_machine(6, states=len(AWKWARD), symbols=len(AWKWARD))
    inputs, outputs = Alphabet.named(AWKWARD), Alphabet.named(AWKWARD[:3])
    solution = solve(replace(machine, name=AWKWARD[0], states=tuple(AWKWARD), inputs=inputs, outputs=outputs))
    tab = show(solution, {"notes": AWKWARD})
    tab.click("text=Whole diagram")
    assert tab.title() == f"{AWKWARD[0]} · slrnn"
    assert texts(tab, "h1") == AWKWARD[:1]
    assert texts(tab, "#evidence .notice") == texts(tab, ".state title") == AWKWARD
    assert set(AWKWARD) <= set(texts(tab, "#moves b"))
    assert tab.locator("img").count() == 0
    assert_steps_as_python(tab, solution, list(range(len(AWKWARD))))


def test_controls(show):
    tab = show(solve("turnstile"))
    tab.fill("#string", "")
    tab.click("#moves button:has-text('coin')")
    tab.click("#moves button:has-text('push')")
    assert tab.input_value("#string") == "coin push"
    for key, step in [("Home", "0"), ("ArrowRight", "1"), ("End", "end"), ("ArrowLeft", "1")]:
        tab.keyboard.press(key)
        assert texts(tab, "#tape .step .now") == [step]
    tab.click("#tape .input td:first-of-type")
    assert texts(tab, ".edge.lit text")[0].startswith("coin")
    tab.click("#play")
    tab.wait_for_selector("#tape .step td.now:last-child")
    assert tab.inner_text("#play") == "Play"
    tab.locator("g.state", has_text="open").click()
    assert tab.input_value("#string") == "coin"


def test_bad_strings_are_explained(show, tmp_path):
    tab = show(solve(table(tmp_path, ".i 2\n.o 1\n0- a b 1\n-- b a 0\n"), Options(open="free")))
    tab.fill("#string", "00 1x")
    assert "“1x” is not a 2-bit word" in tab.inner_text("#hint")
    tab.fill("#string", "10")
    assert texts(tab, "#tape .state td") == ["a", "(open)"]
    assert "left the table" in tab.inner_text("#source")
    tab.fill("#string", "00 " * 1001)
    assert "Only the first 1,000 symbols" in tab.inner_text("#hint")


def test_weights_margins_and_hyperplanes(show):
    solution = solve("tomita4", Options(network="first", epsilon=2))
    units, tab = solution.network.units, show(solution)
    heads = texts(tab, ".heat thead th")[1:]
    for unit, row in zip(units, tab.locator(".heat tbody tr").all(), strict=True):
        cells = {head: number(text) for head, text in zip(heads, texts(row, "td"), strict=True) if text}
        terms = {"·".join(factors).replace("!", "¬"): weight for weight, factors in unit.terms}
        assert cells == terms | {"bias": unit.bias}
    assert min(map(int, texts(tab, ".margin"))) == 2
    assert texts(tab, ".corner.now text") == texts(tab, ".sum")
    for plane in tab.locator(".planes figure").all():
        fires = {number(text) >= 0 for text in texts(plane, ".corner text")}
        assert plane.locator("polygon").count() == (len(fires) == 2)


@pytest.mark.parametrize("machine", ["jtag", replace(random_machine(7, states=60), name="long" * 30)])
def test_a_phone_does_not_scroll_sideways(show, machine):
    tab = show(solve(machine), {"network_sha256": "f" * 64}, width=360)
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_what_was_not_run_does_not_look_passed(show):
    skipped = {"summary": "Not run: no simulator.", "skipped": True}
    tab = show(solve("parity"), {"proof": {"summary": "Equal."}, "simulation": skipped})
    assert texts(tab, ".passed") == ["proved", "passed"]
    assert texts(tab, ".skipped") == ["not simulated", "not run"]
    assert skipped["summary"] in tab.inner_text("#evidence")
    assert "Not placed and routed" in tab.inner_text("#hardware")
    assert texts(show(solve("parity")), ".passed") == []


def test_with_no_solution_the_facts_stand_alone(show):
    board = {"board": "b", "cells": 1234, "core_cells": 900, "available_cells": 5280, "rams": 2, "link": None}
    shape = {"neurons": 64, "weight_bits": 4}
    tab = show(None, {"name": "engine", "engine": shape, "board": board | {"mhz": 41.26, "clock_mhz": 12}})
    assert "1,234 of 5,280 cells on b, 900 of them within the core" in tab.inner_text("#hardware")
    assert texts(tab, ".tiles dd") == ["64", "4", "1,234", "41.3"]
    assert "41.3 MHz" in tab.inner_text("#hardware")
    assert tab.locator("#explorer, script").count() == 0


def test_past_the_limit_a_sentence_says_so(show, monkeypatch):
    monkeypatch.setattr(content, "MAX_WEIGHTS", 2)
    tab = show(solve("parity"))
    assert "has 3 weights, and the page draws and steps at most 2" in tab.inner_text("main > .notice")
    assert tab.locator("#explorer").count() == 0


def test_a_layout_that_runs_out_of_time_leaves_the_neighbourhood(show, monkeypatch):
    monkeypatch.setattr(layout, "TIMEOUT_SECONDS", 0.001)
    solution = solve("tomita3")
    tab = show(solution)
    assert "Graphviz found no layout" in tab.inner_text("#source")
    assert_steps_as_python(tab, solution, [1, 0, 0, 1])


def test_the_same_solution_gives_the_same_page():
    first, second = (solve("charlotte") for _ in range(2))
    assert page(first, facts(first)) == page(second, facts(second))
