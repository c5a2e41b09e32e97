"""From what the user names as MACHINE to the reference that everything is checked against."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from slrnn.options import Options
from synth import readers
from synth.analysis.complete import complete
from synth.errors import InputError
from synth.model.machine import Machine
from synth.model.network import Network
from synth.model.patterns import Patterns
from synth.model.solution import Solution, Source

Spec = str | Path | Source | Network | Solution
"""A file, a bundled example's name, or a value that is already in memory."""

EXAMPLES = Path(__file__).parents[1] / "examples"
UNNAMED = "network"


def examples() -> dict[str, Path]:
    return {path.stem: path for path in sorted(EXAMPLES.iterdir()) if path.suffix in readers.READERS}


def path_of(spec: str | Path) -> Path:
    if isinstance(spec, str) and spec in examples():
        return examples()[spec]
    path = Path(spec)
    if not path.suffix and not path.is_file():
        raise InputError(f"{str(spec)!r} is neither a file nor one of the examples ({', '.join(examples())})")
    return path


def name_of(spec: Spec) -> str:
    """The name that `load` would give, without the work of loading."""
    if not isinstance(spec, str | Path):
        return UNNAMED if isinstance(spec, Network) else spec.name
    path = path_of(spec)
    if path.suffix.lower() == ".json":
        from synth.storage import name_in

        return name_in(path)
    return path.stem


@contextmanager
def bulk_allocation() -> Iterator[None]:
    """Large machines are millions of small tuples with no cycles, which the collector would scan in vain."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@bulk_allocation()
def load(spec: Spec, options: Options | None = None) -> Source | Solution:
    """A machine, an NFA or patterns as the file gives them; or the content of a `network.json`."""
    options = options or Options()
    if isinstance(spec, str | Path):
        path = path_of(spec)
        if path.suffix.lower() not in (".dot", ".gv"):
            options.refuse(["kind"], "a file that is not DOT")
        if path.suffix.lower() not in (".dot", ".gv", ".jff", ".jflap"):
            options.refuse(["labels"], "a file that is not DOT or JFLAP")
        answers = {field: getattr(options, field) for field in readers.Reading.__dataclass_fields__}
        loaded = readers.read(path, readers.Reading(**answers))
    else:
        options.refuse(["start", "kind", "labels"], "a machine that is not read from a file")
        loaded = Solution(name=UNNAMED, network=spec) if isinstance(spec, Network) else spec
    if isinstance(loaded, Patterns):
        options.refuse(["start"], "patterns")
        modes = {mode: getattr(loaded, mode) or getattr(options, mode) for mode in ("search", "ignore_case")}
        if modes != {mode: getattr(loaded, mode) for mode in modes}:
            loaded = replace(loaded, **modes)
        _ = loaded.trees  # Parsing them names any that is wrong.
    elif isinstance(loaded, Solution):
        if isinstance(spec, str | Path):
            options.refuse(["start", "search", "ignore_case"], "a saved network")
    else:
        options.refuse(["search", "ignore_case"], "anything but patterns")
    return loaded


def reference_of(machine: Machine, options: Options) -> Machine:
    """The machine under the user's codes, with its silences settled as `--open` says."""
    if options.codes is not None or options.inputs != "binary":
        from slrnn.stages.searches import recode

        machine = recode(machine, options)
    is_table = machine.outputs.symbols is None
    return complete(machine, options.open or ("free" if options.optimize and is_table else "hold"))


def runnable(spec: Spec, options: Options | None = None) -> Source | Network:
    """What runs strings for a MACHINE, with no network built. A saved network runs on its own weights."""
    loaded = load(spec, options)
    if isinstance(loaded, Solution):
        return loaded.network
    return reference_of(loaded, options or Options()) if isinstance(loaded, Machine) else loaded
