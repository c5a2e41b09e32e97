"""Labels that people write for several symbols at once: `a|b`, `a b`, `a-z` and `1-`."""

import re
from collections.abc import Collection, Set

from synth.readers.assembly.diagram import split_list

_RANGE = re.compile(r"\[?([0-9]-[0-9]|[a-z]-[a-z]|[A-Z]-[A-Z])\]?")


def members(label: str) -> list[str]:
    """The symbols of a label that is known to be a list."""
    return [symbol for part in split_list(label) for symbol in _spelled_out(part)]


def _spelled_out(text: str) -> list[str]:
    if len(choices := split_list(text, "|")) > 1:
        return [symbol for choice in choices for symbol in _spelled_out(choice)]
    if (span := _RANGE.fullmatch(text)) and span[1][0] < span[1][2] and text != "0-1":
        return [chr(code) for code in range(ord(span[1][0]), ord(span[1][2]) + 1)]
    characters = [part for part in text.replace(";", " ").split() if part != "or"]
    return characters if characters and all(len(c) == 1 and c.isalnum() for c in characters) else [text]


def looks_like_list(symbol: str, symbols: Set[str]) -> bool:
    """Whether it is a range, or its members all stand alone elsewhere. Else a space or a bar is its own."""
    found = _spelled_out(symbol)
    return len(found) > 1 and (bool(_RANGE.fullmatch(symbol)) or symbols >= set(found))


def looks_like_cubes(symbols: Collection[str]) -> str | None:
    """A symbol with a don't-care, if all of them could be bit patterns of one width."""
    text = "".join(symbols)
    if len(set(map(len, symbols))) != 1 or not set(text) <= set("01-xX") or set(text).isdisjoint("01"):
        return None
    return min((symbol for symbol in symbols if symbol.strip("01")), default=None)
