"""What the bench drives on each clock, and what it must then see."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from hdl.core import Core
from hdl.step import ERROR_LANES
from sim.step.oracle import START, Oracle, Trace
from synth.analysis.strings import TAIL, covering_walks, random_string
from synth.model.machine import Machine
from synth.model.solution import Solution
from synth.model.words import ANY, Cube
from synth.parallel import checkpoint
from synth.regex.samples import sample_strings

COVER_CLOCKS = 3000
"""A small machine's transitions are taken again and again, by other routes, for this many clocks."""
LONG_STRINGS, LONG_LENGTH = 4, 500


class Clock(NamedTuple):
    """`latches` are due as the clock begins, and `output` just before its edge, when `done` words of `string`
    have been read. In between, the bench puts the contents `resumed` into the latches, unless that is START.

    Latch contents are numbered by the oracle; None stands for any.
    """

    rst: int
    en: int
    word: int
    output: Cube
    latches: int | None
    string: Sequence[int]
    done: int
    resumed: int = START
    errors: tuple[int, ...] = ()


Tests = dict[str, list[Clock]]


class Planner:
    """Each string of a test is cut off by a reset, with `en` high or low and any word on `i`."""

    def __init__(self, solution: Solution, core: Core, oracle: Oracle, seed: int) -> None:
        self._solution, self._core, self._oracle = solution, core, oracle
        self._rng = random.Random(seed)

    def tests(self) -> Tests:
        """In the order in which they must run: the first meets a core that has never been reset."""
        return {
            "power_up": self._clocks([self._random(50)]),
            "every_transition": self._covering(),
            "long_strings": self._long_strings(),
            "idle_clocks": self._clocks([self._random(100) for _ in range(4)], idling=0.5),
            "reset_in_mid_string": self._clocks(self._random(self._rng.randrange(20)) for _ in range(50)),
        }

    def error_tests(self, error: int) -> Tests:
        """Every transition with +`error` in all sums, then with −`error`; then long strings with errors that
        change on every clock."""
        covering, rng = self._covering(), self._rng

        def changing() -> tuple[int, ...]:
            return tuple(rng.choices([-error, error, rng.randint(-error, error)], k=ERROR_LANES))

        return {
            "highest_error": [clock._replace(errors=(error,) * ERROR_LANES) for clock in covering],
            "lowest_error": [clock._replace(errors=(-error,) * ERROR_LANES) for clock in covering],
            "changing_errors": [clock._replace(errors=changing()) for clock in self._long_strings()],
        }

    def _covering(self) -> list[Clock]:
        """On a large machine, most clocks would be spent on the way to each transition. So past COVER_CLOCKS,
        a string resumes from the last latch contents on its way that the core has been seen to reach."""
        clocks, reached = list[Clock](), set[int | None]()
        while len(clocks) < COVER_CLOCKS:
            for words, way in chain([([], 0)], self._covering_walks()):
                checkpoint()
                trace, first = self._oracle.trace(words), 0
                if self._oracle.watches_latches and len(clocks) >= COVER_CLOCKS:
                    first = next((k for k in range(way, 0, -1) if trace.latches[k] in reached), 0)
                reached.update(trace.latches[first:])
                clocks += self._string(trace, first)
        return clocks

    def _covering_walks(self) -> Iterable[tuple[list[int], int]]:
        machine, source = self._oracle.machine, self._solution.source
        if machine is not None:
            return covering_walks(machine, self._rng, 0 if self._oracle.watches_latches else TAIL)
        if source is None or isinstance(source, Machine):
            return [(self._random(20), 0) for _ in range(100)]
        return [(words, 0) for words in sample_strings(source, 200, self._rng)]

    def _long_strings(self) -> list[Clock]:
        return self._clocks([self._random(LONG_LENGTH) for _ in range(LONG_STRINGS)])

    def _random(self, length: int) -> list[int]:
        if self._oracle.machine is not None:
            return random_string(self._oracle.machine, length, self._rng)
        inputs, rng = self._solution.network.inputs, self._rng
        named = list(inputs.symbol_of)
        return [rng.choice(named) if named else rng.getrandbits(inputs.bits) for _ in range(length)]

    def _clocks(self, strings: Iterable[Sequence[int]], idling: float = 0) -> list[Clock]:
        return [clock for words in strings for clock in self._string(self._oracle.trace(words), 0, idling)]

    def _string(self, trace: Trace, first: int, idling: float = 0) -> list[Clock]:
        clocks = list(self._steps(trace, first, idling))
        if first:
            clocks[0] = clocks[0]._replace(latches=START, resumed=trace.latches[first] or START)
        return clocks

    def _steps(self, trace: Trace, first: int, idling: float) -> Iterator[Clock]:
        core, rng, (words, outputs, latches) = self._core, self._rng, trace
        stored = Cube.exact(0, core.output_bits)
        for done, word in enumerate(words[first:], first):
            due = stored if core.registered_outputs else outputs[done]
            while idling and rng.random() < idling:
                other = rng.choice([word, rng.getrandbits(core.input_bits)])
                steady = core.moore or core.registered_outputs or other == word
                yield Clock(0, 0, other, due if steady else ANY, latches[done], words, done)
            yield Clock(0, 1, word, due, latches[done], words, done)
            stored = outputs[done]
        last = stored if core.registered_outputs else outputs[-1] if core.moore else ANY
        en, word = rng.getrandbits(1), rng.getrandbits(core.input_bits)
        yield Clock(1, en, word, last, latches[-1], words, len(words))
