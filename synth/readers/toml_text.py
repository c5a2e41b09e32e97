"""A TOML file's content, and errors that name the line of a key."""

import re
import tomllib
from pathlib import Path
from typing import Any

from synth.errors import InputError

MAX_KEY_PARTS = 100

_LONG_KEY = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_KEY_PARTS}}}"""
)


class TomlText:
    def __init__(self, text: str, path: Path) -> None:
        self.text, self.path = text, path

    def parse(self) -> dict[str, Any]:
        # tomllib's time and memory grow as the square of a dotted key's length.
        if key := _LONG_KEY.search(self.text):
            cause = f"a key has more than {MAX_KEY_PARTS} dotted parts"
            raise InputError(cause, self.path, self._line_at(key.start()))
        try:
            return tomllib.loads(self.text)
        except tomllib.TOMLDecodeError as error:
            unquoted = error.msg.startswith(("Invalid value", "Expected newline"))
            hint = "; names and bits go in quotes" * unquoted
            line = min(error.lineno, self._line_at(len(self.text.rstrip())))
            raise InputError(f"not valid TOML: {error.msg}{hint}", self.path, line) from None
        except RecursionError, ValueError:
            raise InputError("a value is too long or too deeply nested", self.path) from None

    def line_of(self, *keys: str) -> int | None:
        """tomllib keeps no line numbers, so look for each key in turn."""
        at = None
        for key in keys:
            pattern = rf"""(?:^|[\[{{,.])[ \t]*+["']?({re.escape(key)})["']?[ \t]*+[=\].]"""
            if found := re.compile(pattern, re.MULTILINE).search(self.text, at or 0):
                at = found.end(1)
        return None if at is None else self._line_at(at)

    def error(self, cause: str, *keys: str) -> InputError:
        return InputError(cause, self.path, self.line_of(*keys))

    def _line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1
