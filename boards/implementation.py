"""What a build leaves behind, as `report.json` records it."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from boards.link.protocol import LinkSettings, Traffic
from synth.engine.shape import Shape
from synth.errors import CheckFailed, InputError
from synth.files import read_bytes, read_text

_REMEDY = "run `slrnn build MACHINE --board BOARD` and give the folder that it names"


@dataclass(frozen=True, kw_only=True)
class Implementation:
    """`mhz` is what the routed design reaches and `clock_mhz` what it runs at.

    `cells` counts the whole design, and `core_cells` the part of it that lies within the core.
    `files` are to be kept, the bitstream first; `sha256` is that one's digest. `link` is None for a
    design on pins.
    """

    board: str
    cells: int
    core_cells: int
    available_cells: int
    rams: int
    mhz: float
    clock_mhz: float
    files: tuple[str, ...]
    sha256: str
    link: LinkSettings | None

    @property
    def takes_loads(self) -> bool:
        return self.link is not None and self.link.traffic.load_clocks > 0

    def check_bitstream(self, folder: Path) -> None:
        path = folder / self.files[0]
        if hashlib.sha256(read_bytes(path)).hexdigest() != self.sha256:
            raise CheckFailed(f"{path} is not the bitstream that report.json describes; build it again")


@contextmanager
def _entry(folder: Path, key: str, absence: str) -> Iterator[Any]:
    """One entry of the folder's report. Whatever goes wrong in using it counts as damage to the file."""
    path = folder / "report.json"
    if not path.is_file():
        raise InputError(f"holds no report.json; {_REMEDY}", folder)
    text = read_text(path)
    try:
        if (entry := json.loads(text).get(key)) is not None:
            yield entry
    except ValueError, TypeError, KeyError, AttributeError, RecursionError, InputError:
        raise InputError(f"is damaged, or from another version of slrnn; {_REMEDY}", path) from None
    if entry is None:
        raise InputError(absence, folder)


def read_implementation(folder: Path) -> Implementation:
    with _entry(folder, "board", f"holds no bitstream; {_REMEDY}") as fields:
        if link := fields["link"]:
            link = LinkSettings(**link | {"traffic": Traffic(**link["traffic"])})
        return Implementation(**fields | {"files": tuple(fields["files"]), "link": link})


def read_engine_shape(folder: Path) -> Shape:
    with _entry(
        folder, "engine", "holds one fixed machine; to load others, run `slrnn build --engine`"
    ) as size:
        return Shape(**size)
