"""Reading users' text files, and replacing files whole or not at all."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from synth.errors import InputError

MAX_FILE_BYTES = 512 << 20


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        # Before opening it, which would wait for ever on a pipe.
        if not stat.S_ISREG((status := path.stat()).st_mode):
            raise InputError("not a regular file", path)
        if status.st_size > limit:
            raise InputError(f"larger than the limit of {limit >> 20} MiB", path)
        return path.read_bytes()
    except OSError as error:
        raise InputError(error.strerror or "cannot be read", path) from None


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """UTF-8 with or without a byte-order mark; every line ending becomes a newline."""
    data = read_bytes(path, limit)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError("this is not UTF-8 text; save the file as UTF-8", path, line) from None
    if "\0" in text:
        raise InputError("holds NUL bytes; save the file as UTF-8 text", path)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def replace_file(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def trim_cache(entries: Iterable[Path], max_bytes: int) -> None:
    """Delete the files that were touched longest ago. Another process may be at it too."""
    with suppress(FileNotFoundError):
        for entry in sorted(entries, key=lambda path: -path.stat().st_mtime):
            if (max_bytes := max_bytes - entry.stat().st_size) < 0:
                entry.unlink()
