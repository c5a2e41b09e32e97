"""Whether two machines behave alike, or a shortest string that tells them apart.

Pairs of states are explored breadth first and only as they are met, so a short difference is found
even where one side has too many states to list. Symbols are matched by name. What a machine leaves
open matches anything; complete it first for the product's usual meaning.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from synth.analysis.behaviour import Behaviour, Output, behaviour_of
from synth.analysis.strings import route_to
from synth.errors import InputError
from synth.model.alphabet import Alphabet
from synth.model.machine import Machine, Move
from synth.model.network import Network
from synth.model.nfa import Nfa
from synth.model.words import Cube, Guard, set_bits
from synth.model.wordsets import lowest_word

MAX_PAIRS = 1_000_000

Comparable = Machine | Nfa | Network
Pair = tuple[Hashable, Hashable]


class Letter(NamedTuple):
    """One input as each side's word; None for a side that has no such symbol."""

    left: int | None
    right: int | None


class Difference(NamedTuple):
    """A string, and the last output that each side gives for it."""

    text: str
    letters: tuple[Letter, ...]
    left: str
    right: str


def distinguish(left: Comparable, right: Comparable, *, shared_only: bool = False) -> Difference | None:
    """A shortest string on which the outputs differ; None if there is none.

    A symbol that one side lacks makes that side reject, or leaves its output undefined; `shared_only`
    leaves such symbols out. Against a Mealy machine, a Moore machine's output is read after each move.
    """
    if isinstance(right, Machine):
        right = _in_bit_order(right, left)
    one, other = behaviour_of(left), behaviour_of(right)
    if not (left.outputs.symbols or right.outputs.symbols):
        _require_same_width("outputs", left.outputs, right.outputs)
    named = _named_letters(left.inputs, right.inputs, shared_only)
    start: Pair = one.start, other.start
    arrival: dict[Pair, tuple[Pair, Letter] | None] = {start: None}

    def difference(letters: list[Letter], outputs: tuple[Output, Output]) -> Difference:
        shown = one.show(outputs[0]), other.show(outputs[1])
        return Difference(_spell(letters, left.inputs, right.inputs), tuple(letters), *shown)

    if left.moore and right.moore and _clash(first := (one.first_output(), other.first_output())):
        return difference([], first)
    for pair in (queue := [start]):
        for letter in _word_letters(one, other, pair) if named is None else named:
            one_next, one_output = one.step(pair[0], letter.left)
            other_next, other_output = other.step(pair[1], letter.right)
            if _clash((one_output, other_output)):
                return difference([*route_to(pair, arrival), letter], (one_output, other_output))
            if one_next is not None and other_next is not None and (one_next, other_next) not in arrival:
                arrival[one_next, other_next] = pair, letter
                queue.append((one_next, other_next))
        if len(queue) > MAX_PAIRS:
            depth = len(route_to(pair, arrival))
            raise InputError(
                f"the comparison needs more than {MAX_PAIRS:,} pairs of states;"
                f" no string of up to {depth} symbols tells the two apart"
            )
    return None


def _in_bit_order(machine: Machine, model: Comparable) -> Machine:
    """The machine with its columns in the order of `model`'s, where both label the same ones."""

    def mover(own: Alphabet, wanted: Alphabet) -> Callable[[Cube], Cube]:
        names, order = (own.bit_names or ())[::-1], (wanted.bit_names or ())[::-1]
        if names == order or sorted(set(names)) != sorted(order):
            return lambda cube: cube
        return lambda cube: Cube(*(sum(1 << order.index(names[k]) for k in set_bits(part)) for part in cube))

    if machine.inputs.bit_names is None and machine.outputs.bit_names is None:
        return machine
    inward, outward = mover(machine.inputs, model.inputs), mover(machine.outputs, model.outputs)
    moves = tuple(
        tuple(Move(Guard(tuple(map(inward, g.cubes)), g.negated), t, outward(output)) for g, t, output in row)
        for row in machine.moves
    )
    return replace(machine, moves=moves, state_outputs=tuple(map(outward, machine.state_outputs)))


def _clash(outputs: tuple[Output, Output]) -> bool:
    match outputs:
        case Cube() as one, Cube() as other:
            return not one.meets(other)
        case (str(name), Cube() as cube) | (Cube() as cube, str(name)):
            return bool(cube.care) and not (_is_bits(name) and cube.holds(int(name, 2)))
        case _:
            return outputs[0] != outputs[1]


def _is_bits(name: str) -> bool:
    return bool(name) and not name.strip("01")


def _require_same_width(port: str, left: Alphabet, right: Alphabet) -> None:
    if left.bits != right.bits:
        raise InputError(f"the {port} cannot be compared: {left.bits} bits against {right.bits}")


def _word_letters(one: Behaviour, other: Behaviour, pair: Pair) -> Iterator[Letter]:
    """One word for each way in which the two sides can move together."""
    parts = set(other.partition(pair[1]))
    common = (
        words & others
        for words in one.partition(pair[0])
        for others in ([words] if words in parts else parts)
    )
    return (Letter(word, word) for word in sorted(lowest_word(w) for w in common if w.satisfiable()))


def _named_letters(left: Alphabet, right: Alphabet, shared_only: bool) -> list[Letter] | None:
    """Shared symbols first; None where both sides read plain words."""
    if left.symbols is None and right.symbols is None:
        _require_same_width("inputs", left, right)
        return None
    names = sorted({*(left.symbols or ()), *(right.symbols or ())})
    letters = [Letter(_word_named(left, name), _word_named(right, name)) for name in names]
    if left.symbols is None:
        letters += [Letter(word, None) for word in _unnamed(left, (letter.left for letter in letters))]
    if right.symbols is None:
        letters += [Letter(None, word) for word in _unnamed(right, (letter.right for letter in letters))]
    shared = [letter for letter in letters if None not in letter]
    if not shared:
        raise InputError("the two machines have no input symbol in common")
    return shared if shared_only else shared + [letter for letter in letters if None in letter]


def _word_named(alphabet: Alphabet, name: str) -> int | None:
    if alphabet.symbols is not None:
        return alphabet.word_of.get(name)
    if alphabet.is_bytes:
        return ord(name) if len(name) == 1 and name.isascii() else None
    return int(name, 2) if _is_bits(name) and len(name) == alphabet.bits else None


def _unnamed(alphabet: Alphabet, named: Iterable[int | None]) -> list[int]:
    """The words that the other side has no symbol for; printable bytes first."""
    if alphabet.bits > 16:
        raise InputError(f"named symbols cannot be compared with words of {alphabet.bits} bits")
    words = set(range(1 << alphabet.bits)).difference(named)
    return sorted(words, key=lambda word: (alphabet.is_bytes and not 32 < word < 127, word))


def _spell(letters: list[Letter], left: Alphabet, right: Alphabet) -> str:
    shown = [
        right.show_string([letter.right or 0]) if letter.left is None else left.show_string([letter.left])
        for letter in letters
    ]
    return (left.separator or right.separator).join(shown)
