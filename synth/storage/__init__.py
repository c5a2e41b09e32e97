"""`network.json`, format 1: writing it, and reading it back with every field checked."""

import json
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from synth.errors import InputError
from synth.files import read_text
from synth.model.solution import Solution
from synth.storage import fields
from synth.storage.fields import FORMAT, Json, require
from synth.storage.network import network_of
from synth.storage.source import source_of
from synth.storage.writing import dumps

__all__ = ["dumps", "load", "name_in"]

_OPTIONAL = (
    *("name", "construction", "notes", "epsilon", "mapping", "source", "codes"),
    *(
        f"{side}_{field}"
        for side in ("input", "output")
        for field in ("symbols", "codes", "bit_names", "bytes")
    ),
)
_HEAD = re.compile(rf'\{{\s*"format": {FORMAT},\s*"name": "([^"\\\n]*)",')


def name_in(path: Path) -> str:
    """The network's name. `dumps` puts it first, so that a large file need not be parsed for it."""
    head = _HEAD.match(read_text(path))
    return head[1] if head else load(path).name


def load(path: Path) -> Solution:
    """The file's content, well formed; whether its network fits its source is for `verify` to say."""
    try:
        return _solution(json.loads(read_text(path), object_pairs_hook=_distinct_fields), path.stem)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", path, error.lineno) from None
    except RecursionError:
        raise InputError("nested too deeply to be a network", path) from None
    except KeyError as error:
        raise InputError(f"the field {error} is missing", path) from None
    except ValueError as error:
        raise InputError(f"not a well-formed network: {error}", path) from None
    except InputError as error:
        raise InputError(error.cause, path, error.line) from None


def _distinct_fields(pairs: list[tuple[str, Any]]) -> Json:
    found: Json = {}
    for field, value in pairs:
        if field in found:
            raise ValueError(f"an object has the field {field!r} twice")
        found[field] = value
    return found


def _solution(content: Any, stem: str) -> Solution:
    data = fields.record(content, "the file")
    require(data["format"] == FORMAT, f"this slrnn reads format {FORMAT}, not {data['format']!r}")
    # Other fields are passed over, but a misspelt optional one would silently change the meaning.
    for field in sorted(data.keys() - {*_OPTIONAL, "input_bits"}):
        for meant in get_close_matches(field.lower(), [f for f in _OPTIONAL if f not in data], 1, 0.85):
            raise ValueError(f"unknown field {field!r}; did you mean {meant!r}?")
    network = network_of(data)
    name = fields.text(data["name"], "name") if "name" in data else stem
    return Solution(
        name=name,
        network=network,
        source=None if data.get("source") is None else source_of(data["source"], name, network),
        codes=tuple(
            tuple(
                frozenset(
                    fields.integer(latch, "a code's latch", 0, len(network.latches))
                    for latch in fields.items(code, "a code")
                )
                for code in fields.items(group, "a state's codes")
            )
            for group in fields.items(data.get("codes") or [], "codes")
        ),
        epsilon=fields.integer(data.get("epsilon", 0), "epsilon", 0),
        construction=fields.text(data.get("construction", "given"), "construction"),
        notes=fields.texts(data.get("notes", []), "notes"),
    )
