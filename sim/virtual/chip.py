"""A configured FPGA, seen from its pins."""

import hashlib
import json
import logging
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import wasmtime
from numpy.typing import NDArray

from boards.catalog import Board
from sim.virtual import compiler, netlist
from sim.virtual.compiler import TICKS_AT_ONCE
from synth import tools
from synth.files import read_bytes, replace_file, trim_cache

log = logging.getLogger(__name__)

Levels = NDArray[np.uint8]
CACHE_BYTES = 64 << 20


class Chip:
    """The design of the build in `folder`, just after power-up.

    A tick is one period of the oscillator or, where there is a PLL, of its output.
    """

    def __init__(self, folder: Path, board: Board) -> None:
        self.board = board
        compiled = _compiled(folder, board)
        self.ticks_a_second: float = compiled["clock_hz"]
        self._inputs: list[str] = compiled["inputs"]
        self._outputs: list[str] = compiled["outputs"]
        self._store = store = wasmtime.Store()
        log.info("compiling the simulator")
        exports: Any = wasmtime.Instance(store, wasmtime.Module(store.engine, compiled["code"]), []).exports(
            store
        )
        self._run = exports["run"]
        self._words = np.frombuffer(exports["memory"].get_buffer_ptr(store), "<u8", TICKS_AT_ONCE)

    def run(self, levels: Mapping[str, Levels]) -> dict[str, Levels]:
        """Drive pins for as many ticks as each has levels, and return every output pin's levels.

        Input pins that are not named stay low.
        """
        words = np.zeros(len(next(iter(levels.values()))), np.uint64)
        for bit, pin in enumerate(self._inputs):
            if pin in levels:
                words |= levels[pin].astype(np.uint64) << bit
        for start in range(0, len(words), TICKS_AT_ONCE):
            batch = words[start : start + TICKS_AT_ONCE]
            self._words[: len(batch)] = batch
            self._run(self._store, len(batch))
            batch[:] = self._words[: len(batch)]
        return {pin: (words >> bit & 1).astype(np.uint8) for bit, pin in enumerate(self._outputs)}


def _compiled(folder: Path, board: Board) -> Any:
    """The simulator's code and ports. Unpacking is slow, so they are kept under a digest of all inputs."""
    files = [*netlist.sources(folder, board), Path(netlist.__file__), Path(compiler.__file__)]
    digest = hashlib.sha256(repr([board, tools.version("yosys"), tools.version("icebox_vlog")]).encode())
    for path in files:
        digest.update(hashlib.sha256(read_bytes(path)).digest())
    entry = tools.cache_folder() / "chips" / f"{digest.hexdigest()}.json"
    with suppress(OSError, ValueError):
        return json.loads(entry.read_bytes())
    gates = netlist.read_netlist(folder, board)
    compiled = {
        "clock_hz": gates.clock_hz,
        "inputs": list(gates.inputs),
        "outputs": list(gates.outputs),
        "code": compiler.compile_netlist(gates),
    }
    with suppress(OSError):
        replace_file(entry, json.dumps(compiled))
        trim_cache(entry.parent.glob("*.json"), CACHE_BYTES)
    return compiled
