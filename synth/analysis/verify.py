"""Holding a network against a machine, for strings of every length."""

from collections import defaultdict
from typing import NamedTuple

from synth.analysis.complete import possible_words
from synth.analysis.strings import route_to
from synth.analysis.symbolic import Evaluator, Response, TooManyContents
from synth.errors import CheckFailed
from synth.model.machine import Machine
from synth.model.network import Contents, Network
from synth.model.solution import Codes
from synth.model.words import Cube
from synth.model.wordsets import EVERYTHING, NOTHING, WordSet, lowest_word, of_guard, union

MAX_PAIRS = 2_000_000
_UNBOUNDED = 1 << 62

_Pair = tuple[int, Contents]


class Certificate(NamedTuple):
    """`epsilon` is the largest error that the network tolerates (c3b); `levels` are the sums of its
    recurrent units, the paper's Σ."""

    codes: Codes
    epsilon: int
    levels: frozenset[int]


class Disagreement(CheckFailed):
    """The output is wrong while the last of `words` is presented; in a Moore machine, after it."""

    def __init__(self, message: str, words: list[int]) -> None:
        super().__init__(message)
        self.words = words


def verify(network: Network, machine: Machine) -> Certificate:
    """Visit every state with every latch content that can stand for it, nearest first.

    Raises Disagreement with a shortest string on which a specified output is wrong.
    """
    evaluator = Evaluator(network)
    arrival: dict[_Pair, tuple[_Pair, WordSet] | None] = {(machine.start, network.start): None}
    checked: set[tuple[int, Response]] = set()
    epsilon = _UNBOUNDED
    for pair in (queue := list(arrival)):
        state, contents = pair
        response = evaluator.respond(contents)
        if (state, response) in checked:
            continue
        checked.add((state, response))
        moves = [(of_guard(guard), target, output) for guard, target, output in machine.moves[state]]
        wanted = (
            [(EVERYTHING, machine.state_outputs[state])] if machine.moore else [(w, o) for w, _, o in moves]
        )
        if (wrong := _wrong_words(response.outputs, wanted)).satisfiable():
            raise _disagreement(network, machine, list(map(lowest_word, route_to(pair, arrival))), wrong)
        epsilon = evaluator.margin(response, union([words for words, _, _ in moves]), epsilon)

        onward = [(words, target) for words, target, _ in moves if target is not None]
        successors = evaluator.successors(response, union([words for words, _ in onward]))
        for words, target in onward:
            # Usually a move leads to one content, and by exactly its own words.
            for piece in (words,) if words in successors else successors:
                if (target, successors[piece]) not in arrival and (both := piece & words).satisfiable():
                    arrival[target, successors[piece]] = pair, both
                    queue.append((target, successors[piece]))
        if len(arrival) > MAX_PAIRS:
            raise TooManyContents(f"the network reaches more than {MAX_PAIRS:,} latch contents")

    codes: list[list[Contents]] = [[] for _ in machine.states]
    for state, contents in arrival:
        codes[state].append(contents)
    recurrent = evaluator.latches_of
    seen = {sums for _, response in checked for unit, sums in response.sums.items() if unit in recurrent}
    seen.update(evaluator.resting[unit] for unit in recurrent)
    possible = possible_words(machine.inputs)
    return Certificate(
        tuple(tuple(sorted(group, key=sorted)) for group in codes),
        0 if epsilon == _UNBOUNDED else epsilon,
        frozenset(t for sums in seen for t, words in sums.parts.items() if (words & possible).satisfiable()),
    )


def _wrong_words(outputs: tuple[WordSet, ...], wanted: list[tuple[WordSet, Cube]]) -> WordSet:
    where: dict[Cube, WordSet] = defaultdict(lambda: NOTHING)
    for words, output in wanted:
        where[output] |= words
    wrong = NOTHING
    for (care, value), words in where.items():
        for bit, high in enumerate(outputs):
            if care >> bit & 1:
                wrong |= words & (~high if value >> bit & 1 else high)
    return wrong


def _disagreement(network: Network, machine: Machine, route: list[int], wrong: WordSet) -> Disagreement:
    contents = network.start
    for word in route:
        contents = network.step(contents, word).contents
    got = network.step(contents, lowest_word(wrong)).output
    words = route if machine.moore else [*route, lowest_word(wrong)]
    return Disagreement(
        f'on the string "{machine.inputs.show_string(words)}" the output is {machine.outputs.show(got)}, '
        f"but the machine gives {machine.outputs.show(machine.run(words)[-1])}",
        words,
    )
