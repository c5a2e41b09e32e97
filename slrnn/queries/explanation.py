"""`slrnn explain` without the command line: a machine's linear systems under a chosen design."""

import random
import re
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from slrnn.options import CORE, NETWORK, Options
from slrnn.queries.modelling import model_of
from slrnn.stages.solving import solve
from slrnn.stages.sources import Spec, load
from synth.algebra.activations import Sigmoid
from synth.algebra.design import Design
from synth.algebra.model import Block
from synth.algebra.prose import Prose
from synth.algebra.weights import Outcome, Weights, outcome_of
from synth.analysis.extract import machine_of
from synth.errors import CheckFailed, InputError
from synth.model.machine import Machine
from synth.model.solution import Solution
from synth.model.words import Cube
from synth.model.wordsets import lowest_word, of_cube

if TYPE_CHECKING:
    # These load NumPy, which the systems alone do not need.
    from synth.algebra.dynamics.running import Run
    from synth.algebra.dynamics.stability import Stability


MAX_CONTENTS = 20_000


class Explanation:
    """`outcomes` holds the transitions' system, then the outputs' if they have their own."""

    def __init__(self, machine: Machine, design: Design | None = None) -> None:
        self.machine, self.model = model_of(machine, design or Design())
        blocks = filter(None, (self.model.transition_block, self.model.output_block))
        self.outcomes = [outcome_of(block, self.model.activation) for block in blocks]

    @cached_property
    def layers(self) -> list[tuple[Block, Weights]] | None:
        """Each system with its weights; None unless all have some."""
        found = [(each.block, each.weights) for each in self.outcomes if each.weights is not None]
        return found if len(found) == len(self.outcomes) else None

    @cached_property
    def stability(self) -> Stability | None:
        """The sigmoid's gain."""
        if self.layers is None or not isinstance(self.model.activation, Sigmoid):
            return None
        from synth.algebra.dynamics.stability import stable_gain

        return stable_gain(self.layers)

    def run(self, words: Sequence[int]) -> Run:
        """Run the network itself on input words of `machine`, beside the machine."""
        from synth.algebra.dynamics import running

        if self.layers is None:
            raise CheckFailed("no network of this design exists, so there is nothing to run")
        symbols = {word: self._symbol(word) for word in set(words)}
        gain = Fraction(1) if self.stability is None else self.stability.gain
        return running.run(self.model, self.layers, [symbols[word] for word in words], gain)

    def random_words(self, length: int, seed: int) -> list[int]:
        """A random string that stays out of states with no way on, for as long as it can."""
        table, rng = self.model.table, random.Random(seed)
        trapped = {
            q for q, row in enumerate(table.targets) if len({table.origins[t] for t in (q, *row)}) == 1
        }
        every = range(len(table.symbols))
        ways = [[a for a in every if row[a] not in trapped] or every for row in table.targets]
        samples, words, state = list(map(lowest_word, table.words)), [], table.start
        for _ in range(length):
            symbol = rng.choice(ways[state])
            words.append(samples[symbol])
            state = table.targets[state][symbol]
        return words

    def text(self, full: bool = False) -> str:
        prose = Prose(self.model, full)
        parts = [prose.heading(self.machine.name)]
        parts += [prose.system(outcome, outcome is self.outcomes[0]) for outcome in self.outcomes]
        if self.stability is not None:
            parts.append(prose.stability(self.stability))
        return re.sub(r"\n{3,}", "\n\n", "\n\n".join("\n".join(part) for part in parts)).strip()

    def as_dict(self) -> dict[str, Any]:
        """For JSON; rationals are strings such as "9/10"."""
        stability = self.stability and {key: str(value) for key, value in self.stability._asdict().items()}
        return {"systems": [_described(outcome) for outcome in self.outcomes], "stability": stability}

    def _symbol(self, word: int) -> int:
        point = of_cube(Cube.exact(word, self.machine.inputs.bits))
        for symbol, words in enumerate(self.model.table.words):
            if (words & point).satisfiable():
                return symbol
        raise InputError(f"{self.machine.inputs.show(word)} names no symbol, so it has no code")


def explain(machine: Spec, design: Design | None = None, options: Options | None = None) -> Explanation:
    """`options` say how to read the machine. Anything but a deterministic machine is made into one."""
    options = options or Options()
    building = [field for field in (*NETWORK, *CORE) if field != "seed"]
    options.refuse(building, "explain, whose Design says what to build")
    if options.open == "free":
        raise InputError("--open free does not apply to explain: every transition needs a right-hand side")
    loaded = load(machine, options)
    if not isinstance(loaded, Machine):
        solution = loaded if isinstance(loaded, Solution) else solve(loaded)
        loaded = machine_of(solution.network, solution.name, MAX_CONTENTS)
    return Explanation(loaded, design)


def _described(outcome: Outcome) -> dict[str, Any]:
    block, system = outcome.block, outcome.block.system
    conflict, columns = system.conflict(), block.columns
    matrices = {"A": system.a, "B": system.b, "W": outcome.weights}
    return {
        "rows": [row.label for row in block.rows],
        "columns": columns,
        "units": block.units,
        **{name: rows and [list(map(str, row)) for row in rows] for name, rows in matrices.items()},
        "rank": system.rank,
        "solvable": outcome.solved,
        "free": [columns[column] for column in system.free],
        "conflict": conflict and conflict._asdict(),
        "farkas": outcome.inseparable and outcome.inseparable._asdict(),
    }
