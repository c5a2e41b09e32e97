"""From labelled strings, and perhaps part of a machine, to a checked network with integer weights."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from slrnn.options import Options
from slrnn.progress import step
from slrnn.results import folder
from slrnn.stages import flow
from slrnn.stages.solving import solve
from slrnn.stages.sources import Spec, load, path_of
from synth.analysis.minimise import minimise
from synth.errors import CheckFailed, InputError
from synth.export.dot import to_dot
from synth.export.npz import pack
from synth.learn.machines import Judge, examples_of, machine_from, table_of
from synth.learn.search import Outcome, search
from synth.learn.settings import Training
from synth.learn.table import Table
from synth.learn.tree import PrefixTree
from synth.model.alphabet import Alphabet
from synth.model.machine import Machine
from synth.phrases import counted, first_few
from synth.readers.strings import LabelledStrings, quoted, read_strings

MACHINE, WEIGHTS = "machine.dot", "weights.npz"
LINES_SHOWN = 5


class Fit(NamedTuple):
    """The minimised machine, with the rules and the search that it came from."""

    machine: Machine
    rules: Table
    outcome: Outcome


def fit(strings: LabelledStrings, rules: Machine | None, training: Training) -> Fit:
    inputs = Alphabet.named(strings.symbols.union(rules.inputs.word_of if rules else ()))
    if not inputs.symbols:
        raise InputError("no string holds a symbol", strings.path)
    table, names = (Table.blank(1, len(inputs.symbols)), []) if rules is None else table_of(rules, inputs)
    examples = examples_of(strings, inputs)
    if rules is not None and not training.hints:
        for index in table.contradicted(PrefixTree(examples, table.symbols))[:1]:
            string, (label, line) = list(strings.entries.items())[index]
            cause = f"the rules {'reject' if label else 'accept'} {quoted(string)}, against its label"
            raise InputError(f"{cause}; correct one, or let the strings win with --hints", strings.path, line)
    outcome = search(examples, table, training)
    machine = machine_from(outcome.best.table, inputs, strings.path.stem, [] if training.hints else names)
    return Fit(minimise(machine), table, outcome)


def learn(
    strings: str | Path,
    training: Training | None = None,
    options: Options | None = None,
    *,
    rules: Spec | None = None,
    test: str | Path | None = None,
    out: str | Path | None = None,
) -> folder.Result:
    """Write `machine.dot`, `network.json`, `weights.npz` and `report.json`.

    `options` say how to read the rules and how to build the integer network. The report's "learning" holds
    the accuracies: a network that misses training strings is written all the same.
    """
    training, options = training or Training(), options or Options()
    with step("Reading"):
        given = _rules(rules, training, options)
        known = set(given.inputs.word_of) if given else set()
        sets = {"training": read_strings(Path(strings), known)}
        if test is not None:
            sets["test"] = read_strings(Path(test), known | sets["training"].symbols)
    target = folder.chosen(out, Path(strings).stem)
    if isinstance(rules, str | Path) and path_of(rules).resolve() == (target / MACHINE).resolve():
        raise InputError("the result would replace the rules; move them, or choose another --out", rules)
    folder.Folder(target).check_free(MACHINE, WEIGHTS, folder.NETWORK, folder.REPORT)

    with step("Training"):
        found = fit(sets["training"], given, training)
    solution = solve(found.machine, replace(options, start=None, kind=None, labels=None))
    judge = Judge(solution.network)
    entry: dict[str, Any] = {
        "trained": _trained(found.outcome),
        **{name: _score(judge, labelled, found.machine.inputs) for name, labelled in sets.items()},
        "cautions": _cautions(found, sets["training"], training),
    }
    if given is not None:
        entry["rules"] = _check_rules(judge, found, training)
    files = {MACHINE: to_dot(found.machine).encode(), WEIGHTS: _weights(found)}
    return flow.save_solution(solution, target, files, {"learning": entry})


def _rules(spec: Spec | None, training: Training, options: Options) -> Machine | None:
    options.refuse(["open"], "learning, which fills in what is open")
    if spec is None:
        options.refuse(["start", "kind", "labels"], "learning without --rules")
        if training.hints:
            raise InputError("--hints does not apply to learning without --rules")
        return None
    rules = load(spec, options)
    if not (isinstance(rules, Machine) and rules.kind == "acceptor" and rules.inputs.symbols):
        cause = "the rules must be a deterministic acceptor with named symbols, in DOT, TOML or JFLAP"
        raise InputError(cause, spec if isinstance(spec, str | Path) else None)
    return rules


def _trained(outcome: Outcome) -> dict[str, Any]:
    shape = outcome.best.student.architecture
    summary = (
        f"extracted from a {shape.order}-order network of {shape.units} {shape.activation} units; "
        f"networks tried: {outcome.networks:,}; updates: {outcome.updates:,}"
    )
    return asdict(shape) | {"networks": outcome.networks, "updates": outcome.updates, "summary": summary}


def _score(judge: Judge, strings: LabelledStrings, inputs: Alphabet) -> dict[str, Any]:
    total, missed = len(strings.entries), judge.missed(strings)
    # Rounded down, so that 100% means every string.
    summary = (
        f"{total - len(missed):,} of {total:,} right ({10_000 * (total - len(missed)) // total / 100:g}%)"
    )
    if missed:
        lines = f"line{'s' * (len(missed) > 1)} {first_few(missed, LINES_SHOWN)}"
        summary += f"; misses {len(missed):,}, on {lines}"
    if strange := sorted(strings.symbols.difference(inputs.word_of)):
        summary += f"; strings with a symbol that training never saw, such as {strange[0]!r}, are rejected"
    return {"strings": total, "missed": len(missed), "accuracy": 1 - len(missed) / total, "summary": summary}


def _check_rules(judge: Judge, found: Fit, training: Training) -> dict[str, Any]:
    """On the integer network, from every state of the rules that a string reaches."""
    routes = {0: ()} if training.hints else found.outcome.best.table.routes()
    entries = {state: words for state, words in routes.items() if state < found.rules.states}
    broken = judge.broken_rule(found.rules, entries)
    if broken is not None:
        summary = f'the network breaks the rules on the string "{found.machine.inputs.show_string(broken)}"'
        if not training.hints:
            raise CheckFailed(summary)
        return {"kept": False, "summary": f"only hints: {summary}"}
    if training.hints:
        return {"kept": True, "summary": "only hints, but they hold on every string that stays inside them"}
    count = sum(state in entries for state, _, _ in found.rules.known())
    summary = f"kept: {counted(count, 'given transition')} checked on the integer network"
    if unused := found.rules.states - len(entries):
        summary += f"; no string reaches {unused} of their {found.rules.states} states"
    return {"kept": True, "summary": summary}


def _cautions(found: Fit, strings: LabelledStrings, training: Training) -> list[str]:
    cautions = []
    if len(labels := {entry.label for entry in strings.entries.values()}) == 1:
        cautions.append(
            f"Every training string is {'accepted' if True in labels else 'rejected'}; give both kinds."
        )
    elif not found.outcome.settled and not found.outcome.best.errors:
        cautions.append("So few strings may fit a machine of this size by chance; check it with --test.")
    table = found.outcome.best.table
    tree = PrefixTree(examples_of(strings, found.machine.inputs), table.symbols)
    states = table.walk(tree)
    taken = np.zeros(table.targets.shape, dtype=bool)
    for above, edges, _ in tree.steps():
        taken[states[above][edges // table.symbols], edges % table.symbols] = True
    for state, symbol, _ in [] if training.hints else found.rules.known():
        taken[state, symbol] = True
    if guessed := int((~taken[list(table.routes())]).sum()):
        cautions.append(f"Transitions that no string or rule settles, and so are guesses: {guessed}.")
    return cautions


def _weights(found: Fit) -> bytes:
    student = found.outcome.best.student
    network = student.architecture.assemble(student.blocks, student.codes[0], np.float64)
    return pack(**network._asdict(), symbols=found.machine.inputs.symbols)
