"""What the words on a port stand for, and how people write them."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Protocol

from synth.errors import InputError
from synth.model.words import MAX_WORD_BITS, Cube, Guard, bits_for
from synth.phrases import first_few


@dataclass(frozen=True)
class Alphabet:
    """Named symbols, bytes, or (with neither) plain bit vectors.

    Symbol k is the word k unless `codes` lists other words. `bit_names` are a KISS2 file's labels,
    most significant first.
    """

    bits: int
    symbols: tuple[str, ...] | None = None
    codes: tuple[int, ...] | None = None
    bit_names: tuple[str, ...] | None = None
    is_bytes: bool = False

    @classmethod
    def named(cls, symbols: Iterable[str]) -> Alphabet:
        ordered = tuple(sorted(set(symbols)))
        return cls(bits_for(len(ordered)), ordered)

    @cached_property
    def word_of(self) -> dict[str, int]:
        symbols = self.symbols or ()
        return dict(zip(symbols, self.codes or range(len(symbols)), strict=True))

    @cached_property
    def symbol_of(self) -> dict[int, str]:
        return {word: symbol for symbol, word in self.word_of.items()}

    @cached_property
    def separator(self) -> str:
        """What stands between the symbols of a string: nothing where each is one character."""
        short = all(len(symbol) == 1 for symbol in self.symbols) if self.symbols else self.bits == 1
        return "" if short or self.is_bytes else " "

    def cube(self, symbol: str) -> Cube:
        return Cube.exact(self.word_of[symbol], self.bits)

    def show(self, word: int | Cube) -> str:
        """A symbol's name, or else the bits; `#5` is the word 5 where it names no symbol."""
        cube = word if isinstance(word, Cube) else Cube.exact(word, self.bits)
        if self.symbols is None:
            return cube.text(self.bits)
        return self.symbol_of.get(cube.value, f"#{cube.value}") if cube.care else "-"

    def show_string(self, words: Sequence[int]) -> str:
        if self.is_bytes:
            return bytes(words).decode("latin-1").encode("unicode_escape").decode()
        shown = [self.show(word) for word in words]
        return (" " if any(len(text) > 1 for text in shown) else self.separator).join(shown)

    def parse_string(self, text: str) -> list[int]:
        """The words of a string as typed on a command line."""
        if self.is_bytes:
            return list(os.fsencode(text))
        if not self.separator and (self.symbols is None or "#" not in text or "#" in self.word_of):
            return [self.parse(char) for char in text if not char.isspace() or char in self.word_of]
        parts, words, at = text.split(), [], 0
        while at < len(parts):
            # A symbol may itself hold spaces; the longest one wins.
            ends = range(at + self._most_parts, at + 1, -1)
            end = next((end for end in ends if " ".join(parts[at:end]) in self.word_of), at + 1)
            words.append(self.parse(" ".join(parts[at:end])))
            at = end
        return words

    @cached_property
    def _most_parts(self) -> int:
        return max((len(symbol.split()) for symbol in self.symbols or ()), default=1)

    def parse(self, symbol: str) -> int:
        if self.symbols is None:
            if len(symbol) != self.bits or symbol.strip("01"):
                raise InputError(f"{symbol!r} is not a word of {self.bits} bits, such as {'0' * self.bits}")
            return int(symbol, 2)
        if symbol in self.word_of:
            return self.word_of[symbol]
        digits = symbol[1:] if symbol[:1] == "#" and len(symbol) <= MAX_WORD_BITS else ""
        if digits.isdecimal() and not int(digits) >> self.bits:
            return int(digits)
        known = first_few(map(repr, self.symbols), 12)
        hint = "; separate symbols by spaces" if self.separator else ""
        raise InputError(f"{symbol!r} is not a symbol of this machine ({known}){hint}")


BYTES = Alphabet(8, is_bytes=True)
VERDICT = Alphabet(1)
"""An acceptor's output: 1 accepts."""
VERDICTS = ("reject", "accept")


def byte_class(guard: Guard) -> str:
    """A set of bytes, as a pattern would spell it."""
    held = [guard.holds(byte) for byte in range(256)]
    if all(held):
        return "any"
    negated, text = sum(held) > 128, ""
    for listed, group in groupby(range(256), lambda byte: held[byte] != negated):
        if listed:
            run = [chr(b) if 32 < b < 127 and chr(b) not in "[]^-\\" else f"\\x{b:02x}" for b in group]
            text += "".join(run) if len(run) < 3 else f"{run[0]}-{run[-1]}"
    return text if sum(held) == 1 else f"[{'^' * negated}{text}]"


class Ports(Protocol):
    """What machines, NFAs, patterns and networks all tell of their words."""

    @property
    def inputs(self) -> Alphabet: ...
    @property
    def outputs(self) -> Alphabet: ...
    @property
    def moore(self) -> bool: ...


def is_acceptor(ports: Ports) -> bool:
    return ports.moore and ports.outputs == VERDICT


def gives_verdicts(ports: Ports) -> bool:
    """Whether each output bit accepts or rejects the string so far, as an acceptor's and a matcher's do."""
    return is_acceptor(ports) or (ports.moore and ports.inputs.is_bytes)
