"""Between named machines and strings on one side, and the learner's tables on the other."""

from collections.abc import Sequence
from itertools import count

from synth.analysis.minimise import minimise
from synth.learn.table import UNKNOWN, Table
from synth.learn.tree import Example
from synth.model.alphabet import VERDICT, Alphabet
from synth.model.machine import Machine, Move
from synth.model.network import Contents, Network
from synth.model.words import Cube, Guard
from synth.readers.strings import LabelledStrings, String


def examples_of(strings: LabelledStrings, inputs: Alphabet) -> list[Example]:
    word = inputs.word_of.__getitem__
    return [(tuple(map(word, string)), entry.label) for string, entry in strings.entries.items()]


def table_of(rules: Machine, inputs: Alphabet) -> tuple[Table, list[str]]:
    """An acceptor over some of `inputs`, and its states' names; the start comes first."""
    order = sorted(range(len(rules.states)), key=lambda state: state != rules.start)
    table = Table.blank(len(order), len(inputs.word_of))
    for row, state in enumerate(order):
        if rules.state_outputs[state].care:
            table.verdicts[row] = rules.state_outputs[state].value
        for symbol, word in rules.inputs.word_of.items():
            target = rules.move(state, word).target
            if target is not None:
                table.targets[row, inputs.word_of[symbol]] = order.index(target)
    return table, [rules.states[state] for state in order]


def machine_from(table: Table, inputs: Alphabet, name: str, given: Sequence[str]) -> Machine:
    """A complete table as an acceptor. Its first states take the `given` names."""
    fresh = (f"q{k}" for k in count() if f"q{k}" not in given)
    guards = [Guard((inputs.cube(symbol),)) for symbol in inputs.word_of]
    return Machine(
        name=name,
        kind="acceptor",
        inputs=inputs,
        outputs=VERDICT,
        states=(*given, *(next(fresh) for _ in range(table.states - len(given)))),
        start=0,
        moves=tuple(tuple(map(Move, guards, targets, strict=True)) for targets in table.targets.tolist()),
        state_outputs=tuple(Cube(1, verdict) for verdict in table.verdicts.tolist()),
    )


def idle_states(table: Table, first: int) -> int:
    """How many of the `first` states minimising removes."""
    names = [str(state) for state in range(first)]
    machine = machine_from(table, Alphabet.named(map(str, range(table.symbols))), "", names)
    return len(set(names).difference(minimise(machine).states))


class Judge:
    """Runs strings through an integer network itself."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._step = network.stepper()

    def _after(self, words: Sequence[int]) -> Contents:
        contents = self._network.start
        for word in words:
            contents = self._step(contents, word)[0]
        return contents

    def accepts(self, string: String) -> bool:
        """A symbol that the network does not know rejects, as in any acceptor."""
        word_of = self._network.inputs.word_of
        known = all(symbol in word_of for symbol in string)
        return known and self._step(self._after([word_of[symbol] for symbol in string]), 0)[1] == 1

    def missed(self, strings: LabelledStrings) -> list[int]:
        """The lines of the strings that it gets wrong."""
        return [
            entry.line for string, entry in strings.entries.items() if self.accepts(string) != entry.label
        ]

    def broken_rule(self, rules: Table, entries: dict[int, tuple[int, ...]]) -> tuple[int, ...] | None:
        """A string on which it differs from the rules, followed from each state that `entries` lead to."""
        routes = {(state, self._after(words)): words for state, words in entries.items()}
        for state, contents in (queue := list(routes)):
            if rules.verdicts[state] not in (UNKNOWN, self._step(contents, 0)[1]):
                return routes[state, contents]
            for word, target in enumerate(rules.targets[state].tolist()):
                if target != UNKNOWN and (pair := (target, self._step(contents, word)[0])) not in routes:
                    routes[pair] = (*routes[state, contents], word)
                    queue.append(pair)
        return None
