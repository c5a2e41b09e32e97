"""A network together with what it was built from and what is known about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from synth.model.machine import Machine
from synth.model.network import Contents, Network
from synth.model.nfa import Nfa
from synth.model.patterns import Patterns
from synth.model.words import Cube
from synth.phrases import counted

Source = Machine | Nfa | Patterns
Codes = tuple[tuple[Contents, ...], ...]
"""For each state of a machine, the latch contents that stand for it."""


class Construction(NamedTuple):
    """What a construction returns.

    `notes` are sentences for the summary. A closed form gives the `levels` that its system's right-hand
    side holds, and its recurrent units must produce no other sums.
    """

    name: str
    network: Network
    notes: tuple[str, ...] = ()
    levels: frozenset[int] | None = None


@dataclass(frozen=True, kw_only=True)
class Solution:
    """The content of a `network.json`.

    A machine in `source` is the reference for every check: completed, but never minimised. `codes`
    belong to its states, and are empty for any other source. The network tolerates `epsilon` (c3b).
    """

    name: str
    network: Network
    source: Source | None = None
    codes: Codes = ()
    epsilon: int = 0
    construction: str = "given"
    notes: tuple[str, ...] = ()

    @property
    def reference(self) -> Source | Network:
        """What says which answers are right."""
        return self.network if self.source is None else self.source

    def run(self, words: Sequence[int]) -> list[Cube]:
        return self.reference.run(words)


def describe(source: Source | None) -> str:
    if source is None:
        return "a network with no source"
    if isinstance(source, Patterns):
        return counted(len(source.patterns), "pattern")
    if isinstance(source, Nfa):
        return f"an NFA of {counted(len(source.states), 'state')}"
    kind = {"acceptor": "an acceptor", "mealy": "a Mealy machine", "moore": "a Moore machine"}[source.kind]
    return f"{kind} of {counted(source.own_states, 'state')}"
