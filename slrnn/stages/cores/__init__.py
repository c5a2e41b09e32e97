"""A solution's core, of the kind that the options ask for, and the evidence for it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from slrnn import progress
from slrnn.options import Options
from synth.errors import InputError
from synth.model.solution import Solution

if TYPE_CHECKING:
    from amaranth.lib import wiring

    from hdl.core import Core
    from sim.runner import Simulator

Entry = dict[str, Any]
"""A part of `report.json`."""
Files = dict[str, bytes]


class _Kind(Protocol):
    """What the modules `step` and `stream` each offer."""

    def component(self, solution: Solution, options: Options) -> wiring.Component: ...
    def generate(self, solution: Solution, name: str, options: Options) -> Core: ...
    def neuron_form(self, solution: Solution, options: Options) -> str: ...
    def prove(self, solution: Solution, core: Core, work: Path) -> Entry: ...
    def simulate(
        self,
        solution: Solution,
        core: Core,
        options: Options,
        work: Path,
        simulator: Simulator,
        waves: bool,
    ) -> tuple[Entry, Files]: ...


def _kind(name: str) -> _Kind:
    if name == "stream":
        from slrnn.stages.cores import stream

        return stream
    from slrnn.stages.cores import step

    return step


def _wanted_kind(solution: Solution, options: Options) -> _Kind:
    over_bytes = solution.network.inputs.is_bytes
    if options.core == "stream" and not over_bytes:
        raise InputError("--core stream needs patterns; this machine does not read bytes")
    return _kind(options.core or ("stream" if over_bytes else "step"))


def module_name(machine_name: str, options: Options) -> str:
    from hdl.verilog import identifier, is_identifier

    if options.name is not None and not is_identifier(options.name):
        better = identifier(options.name, "fsm_")
        raise InputError(f"--name {options.name!r} is not a Verilog identifier; try {better}")
    return options.name or identifier(machine_name, "fsm_")


def component(solution: Solution, options: Options) -> wiring.Component:
    return _wanted_kind(solution, options).component(solution, options)


def generate(solution: Solution, options: Options) -> Core:
    name = module_name(solution.name, options)
    with progress.step("Generating Verilog"):
        return _wanted_kind(solution, options).generate(solution, name, options)


def neuron_form(solution: Solution, core: Core, options: Options) -> str:
    return _kind(core.kind).neuron_form(solution, options)


def prove(solution: Solution, core: Core, work: Path) -> Entry:
    """Raises CheckFailed if there is no proof."""
    with progress.step("Proving"):
        return _kind(core.kind).prove(solution, core, work)


def simulate(
    solution: Solution, core: Core, options: Options, work: Path, simulator: Simulator, waves: bool
) -> tuple[Entry, Files]:
    """Also returns the files to keep. Raises CheckFailed if the simulation fails."""
    with progress.step("Simulating"):
        return _kind(core.kind).simulate(solution, core, options, work, simulator, waves)
