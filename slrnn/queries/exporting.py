"""Writing a machine or its network for other tools."""

from pathlib import Path
from typing import Literal, get_args

from slrnn.options import NETWORK, Options
from slrnn.progress import step
from slrnn.results import folder
from slrnn.stages.solving import solve
from slrnn.stages.sources import Spec, load, path_of, reference_of
from synth.analysis.extract import machine_of
from synth.analysis.minimise import minimise
from synth.errors import InputError
from synth.files import replace_file
from synth.model.machine import Machine
from synth.model.nfa import Nfa

Format = Literal["onnx", "npz", "dot", "kiss2"]

MAX_LISTED_STATES = 20_000


def export(
    machine: Spec, to: Format, options: Options | None = None, *, out: str | Path | None = None
) -> Path:
    """Write `NAME.<to>` in the folder `out`; or the file `out`, if it has that ending. Returns the file."""
    if to not in get_args(Format):
        raise InputError(f"to must be one of {', '.join(get_args(Format))}, not {to!r}")
    given = None if out is None else Path(out)
    ending = "" if given is None or given.is_dir() else given.suffix.lower()[1:]
    if ending in get_args(Format) and ending != to:
        raise InputError(f"the name ends in .{ending}, but the format is {to}", given)
    name, content = _content(machine, to, options or Options())
    usual = folder.default_folder(name)
    path = given if given is not None and ending == to else (given or usual) / f"{usual.name}.{to}"
    if isinstance(machine, str | Path) and path_of(machine).resolve() == path.resolve():
        raise InputError("the export would replace its own source; choose another --out", path)
    if path == given:
        replace_file(path, content)
    else:
        with folder.opened(path.parent) as target:
            target.write({path.name: content})
    return path


def _content(spec: Spec, to: Format, options: Options) -> tuple[str, str | bytes]:
    if to in ("onnx", "npz"):
        solution = solve(spec, options)
        with step("Exporting"):
            if to == "npz":
                from synth.export.npz import to_npz

                return solution.name, to_npz(solution.network)
            from synth.export.onnx import to_onnx

            return solution.name, to_onnx(solution.network, solution.name)

    from synth.export.dot import to_dot
    from synth.export.kiss2 import to_kiss2

    options.refuse(NETWORK, f"--to {to}, which writes a machine and no network")
    with step("Reading"):
        source = load(spec, options)
    if isinstance(source, Nfa) and to == "dot":
        options.refuse(["open"], "an NFA")
        return source.name, to_dot(source)
    if isinstance(source, Machine):
        machine = source if options.open == "free" else reference_of(source, options)
    else:
        solution = solve(spec, options)
        if isinstance(solution.source, Machine):
            machine = solution.source
        else:
            with step("Listing the network's states"):
                machine = minimise(machine_of(solution.network, solution.name, MAX_LISTED_STATES))
    with step("Exporting"):
        return machine.name, to_dot(machine) if to == "dot" else to_kiss2(machine)
