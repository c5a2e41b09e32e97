"""Counts and lists, as messages spell them."""

from collections.abc import Iterable
from itertools import islice


def counted(number: int, noun: str, plural: str = "s") -> str:
    return f"{number:,} {noun}{plural * (number != 1)}"


def first_few(items: Iterable[object], most: int) -> str:
    """Up to `most` items, and an ellipsis if there are more."""
    shown = [str(item) for item in islice(items, most + 1)]
    return ", ".join(shown[:most]) + ", …" * (len(shown) > most)
