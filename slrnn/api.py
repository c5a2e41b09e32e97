"""The parts of the Python API that belong to no one stage."""

from typing import TYPE_CHECKING

from slrnn.options import Options
from slrnn.queries import strings
from slrnn.stages.solving import runner_for, solve
from slrnn.stages.sources import Spec
from synth.algebra.design import Design
from synth.errors import CheckFailed, InputError, SlrnnError, ToolError
from synth.learn.settings import Training
from synth.model.machine import Machine
from synth.model.network import Network
from synth.model.nfa import Nfa
from synth.model.patterns import Patterns
from synth.model.solution import Solution

if TYPE_CHECKING:
    from amaranth.lib import wiring

__all__ = [
    "CheckFailed",
    "Design",
    "InputError",
    "Machine",
    "Network",
    "Nfa",
    "Patterns",
    "SlrnnError",
    "Solution",
    "ToolError",
    "Training",
    "component",
    "run",
]


def run(machine: Spec, *texts: str, options: Options | None = None) -> list[list[str]]:
    """For each string, the words that `slrnn run` prints: `accept`, `reject` or the outputs."""
    runner = runner_for(machine, options or Options())
    return [
        strings.result(runner, strings.answers(runner, runner.inputs.parse_string(text))) for text in texts
    ]


def component(machine: Spec, options: Options | None = None) -> wiring.Component:
    """The core as an Amaranth component in the `sync` domain: a StepCore, or for patterns a StreamCore."""
    from slrnn.stages import cores

    return cores.component(solve(machine, options), options or Options())
