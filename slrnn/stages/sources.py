"""From what the user names as MACHINE to the reference that everything is checked against."""

from dataclasses import fields, replace
from pathlib import Path

from slrnn.options import Options
from synth import readers
from synth.allocation import bulk_allocation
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
PATTERN_MODES = ("search", "ignore_case")


def examples() -> dict[str, Path]:
    return {path.stem: path for path in sorted(EXAMPLES.glob("*.*"))}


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


def answers_for(spec: Spec) -> tuple[str, ...]:
    """The fields of Reading that apply to it."""
    if isinstance(spec, str | Path):
        return readers.format_of(path_of(spec)).answers
    return PATTERN_MODES if isinstance(spec, Patterns) else ()


@bulk_allocation()
def load(spec: Spec, options: Options | None = None) -> Source | Solution:
    """A machine, an NFA or patterns as the file gives them; or the content of a `network.json`."""
    options = options or Options()
    answers = {field.name: getattr(options, field.name) for field in fields(readers.Reading)}
    applying = answers_for(spec)
    options.refuse([name for name in answers if name not in applying], _kind_of(spec))
    if isinstance(spec, str | Path):
        return readers.read(path_of(spec), readers.Reading(**answers))
    if isinstance(spec, Patterns):
        if modes := options.changed(PATTERN_MODES):
            spec = replace(spec, **{mode: answers[mode] for mode in modes})
        _ = spec.trees  # Parsing them names any that is wrong.
    return Solution(name=UNNAMED, network=spec) if isinstance(spec, Network) else spec


def _kind_of(spec: Spec) -> str:
    if isinstance(spec, str | Path):
        return f"a {path_of(spec).suffix} file"
    return "patterns" if isinstance(spec, Patterns) else "a machine that is not read from a file"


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
