"""Finished builds, kept under a key of everything that could change them."""

import hashlib
import json
import os
import re
import zipfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from importlib.metadata import requires, version
from io import BytesIO
from pathlib import Path

from slrnn.results.folder import REPORT, Outputs
from synth import tools
from synth.files import replace_file, trim_cache

MAX_BYTES = 256 << 20
PACKAGES = ("boards", "constraints", "hdl", "sim", "slrnn", "synth")
TOOLS = ("yosys", "nextpnr-ice40", "icepack", "nextpnr-ecp5", "ecppack", "iverilog", "verilator")


def _folder() -> Path:
    return Path(os.environ.get("SLRNN_CACHE") or tools.cache_folder() / "builds")


def _libraries() -> list[str]:
    needed = (line for line in requires("slrnn") or () if "extra ==" not in line)
    return [re.split(r"[^\w.-]", line)[0] for line in needed]


def _key(request: Iterable[object]) -> str:
    """A digest of the request, of slrnn's own files, and of the versions of its libraries and tools."""
    root = Path(__file__).parents[2]
    own = sorted(
        path
        for package in PACKAGES
        for path in (root / package).rglob("*.*")
        if path.suffix != ".pyc" and "__pycache__" not in path.parts
    )
    parts = [
        *request,
        *map(version, _libraries()),
        *map(tools.version, TOOLS),
        *(path.read_bytes() for path in own),
    ]
    digests = (
        hashlib.sha256(part if isinstance(part, bytes) else repr(part).encode()).digest() for part in parts
    )
    return hashlib.sha256(b"".join(digests)).hexdigest()


def obtain(request: Iterable[object], make: Callable[[], Outputs], *, reuse: bool) -> Outputs:
    """What is stored for the request, or else a new build. Its parts are bytes, or count by their `repr`."""
    key = _key(request)
    if reuse and (files := _fetch(key)):
        return Outputs(files, json.loads(files.pop(REPORT)) | {"cached": True})
    made = make()
    _store(key, made.files | {REPORT: json.dumps(made.report).encode()})
    return made


def _fetch(key: str) -> dict[str, bytes] | None:
    """The files stored under the key; None if there are none, or if they fail their checksums."""
    path = _folder() / f"{key}.zip"
    try:
        with zipfile.ZipFile(path) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        path.touch()
    except OSError, zipfile.BadZipFile, EOFError, NotImplementedError, RuntimeError:
        return None
    return files


def _store(key: str, files: Mapping[str, bytes]) -> None:
    """Keep the files, and drop the entries used longest ago. A cache that cannot be written is no loss."""
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    with suppress(OSError):
        replace_file(_folder() / f"{key}.zip", packed.getvalue())
        trim_cache(_folder().glob("?" * len(key) + ".zip"), MAX_BYTES)
