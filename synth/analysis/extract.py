"""The machine that a network runs."""

from collections.abc import Iterator

from synth.analysis.complete import possible_words
from synth.analysis.symbolic import Evaluator, Response, TooManyContents, partition
from synth.errors import InputError
from synth.model.alphabet import is_acceptor
from synth.model.machine import Kind, Machine, Move
from synth.model.network import Contents, Network
from synth.model.words import ANY, Cube
from synth.model.wordsets import EVERYTHING, WordSet, guard_for

MAX_STATES = 200_000
MAX_LISTED = 5000


def explore(
    network: Network, evaluator: Evaluator, within: WordSet = EVERYTHING, limit: int = MAX_STATES
) -> Iterator[tuple[Contents, Response, dict[WordSet, Contents]]]:
    """Each latch content that strings of the words `within` reach, nearest first, with its step."""
    found = {network.start}
    steps: dict[Response, dict[WordSet, Contents]] = {}
    for contents in (queue := [network.start]):
        response = evaluator.respond(contents)
        if response not in steps:
            steps[response] = evaluator.successors(response, within)
            queue += [following for following in steps[response].values() if following not in found]
            found.update(steps[response].values())
            if len(found) > limit:
                raise TooManyContents(f"the network reaches more than {limit:,} latch contents")
        yield contents, response, steps[response]


def listed_contents(network: Network) -> list[Contents] | None:
    """Every latch content that any input reaches, if they are few.

    A matcher's seldom are, and each of its steps is dear, so it is not tried.
    """
    try:
        steps = () if network.inputs.is_bytes else explore(network, Evaluator(network), limit=MAX_LISTED)
        return [contents for contents, _, _ in steps] or None
    except TooManyContents:
        return None


def machine_of(network: Network, name: str, limit: int = MAX_STATES) -> Machine:
    """One state for each reachable latch content; not minimised."""
    steps = list(explore(network, Evaluator(network), possible_words(network.inputs), limit))
    index = {contents: k for k, (contents, _, _) in enumerate(steps)}

    def output(response: Response, words: WordSet) -> Cube:
        high = [(words & fires).satisfiable() for fires in response.outputs]
        return Cube.exact(sum(level << bit for bit, level in enumerate(high)), network.outputs.bits)

    def moves(response: Response, successors: dict[WordSet, Contents]) -> Iterator[Move]:
        for words, following in successors.items():
            pieces = partition(words, set(response.outputs))
            if network.moore and any(output(response, w) != output(response, EVERYTHING) for w, _ in pieces):
                raise InputError('the network says "moore", but its output depends on the input')
            for piece, _ in pieces:
                yield Move(
                    guard_for(piece), index[following], ANY if network.moore else output(response, piece)
                )

    kind: Kind = "acceptor" if is_acceptor(network) else "moore" if network.moore else "mealy"
    return Machine(
        name=name,
        kind=kind,
        inputs=network.inputs,
        outputs=network.outputs,
        states=tuple(f"q{k}" for k in range(len(steps))),
        start=0,
        moves=tuple(tuple(moves(response, successors)) for _, response, successors in steps),
        state_outputs=tuple(output(response, EVERYTHING) for _, response, _ in steps if network.moore),
    )
