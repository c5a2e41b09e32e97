"""Checking settings. Where a field holds one of a few words, its type hint is the only list of them."""

from dataclasses import fields
from functools import cache
from types import NoneType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from synth.errors import InputError

MAX_EFFORT = 1000

_hints = cache(get_type_hints)


def choices(owner: type, field: str) -> tuple[str, ...]:
    """The words that a field may hold, besides None; empty if it takes other values too."""
    hint = _hints(owner)[field]
    parts = [hint] if get_origin(hint) is Literal else [p for p in get_args(hint) if p is not NoneType]
    if any(get_origin(part) is not Literal for part in parts):
        return ()
    return tuple(word for part in parts for word in get_args(part))


def check_choices(settings: Any) -> None:
    for field in fields(settings):
        words, value = choices(type(settings), field.name), getattr(settings, field.name)
        if words and value not in (*words, field.default):
            raise InputError(f"{field.name} must be one of {', '.join(words)}, not {value!r}")


def check_effort(effort: float) -> None:
    if not 0 < effort <= MAX_EFFORT:
        raise InputError(f"effort must be above 0 and at most {MAX_EFFORT}, not {effort}")
