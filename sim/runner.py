"""Running a cocotb bench, and believing only its results file."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from synth import tools
from synth.errors import CheckFailed, ToolError
from synth.files import replace_file

if TYPE_CHECKING:
    from cocotb_tools.runner import Runner

Simulator = Literal["icarus", "verilator"]
PROGRAMS = {"icarus": "iverilog", "verilator": "verilator"}
RESULTS = "results.xml"


def require_simulator(simulator: Simulator) -> None:
    """Raises ToolError, with the way to install it."""
    tools.require(PROGRAMS[simulator])
    if simulator == "verilator":
        found = re.search(r"(\d+)\.(\d+)", tools.run("verilator", "--version", folder=Path()))
        if found and (int(found[1]), int(found[2])) < (5, 36):
            remedy = "use Icarus, or conda-forge's Verilator"
            raise ToolError(f"cocotb needs Verilator 5.036 or later, and this is {found[0]}; {remedy}")


def run_bench(
    module: str,
    sources: Sequence[Path],
    top: str,
    work: Path,
    *,
    tests: int,
    plan: object = None,
    simulator: Simulator = "icarus",
    env: Mapping[str, str] | None = None,
    defines: Mapping[str, object] | None = None,
    waves: bool = False,
) -> Path | None:
    """Run the cocotb tests in `module`; raise CheckFailed unless exactly `tests` of them ran and passed.

    They run in `work`, find `plan` there as `plan.json`, and leave RESULTS. Returns the waveform file if
    `waves` asks for one.
    """
    require_simulator(simulator)
    work = work.absolute()
    replace_file(work / "plan.json", json.dumps(plan))
    (results := work / RESULTS).unlink(missing_ok=True)
    runner, printed = _runner(simulator)
    # The runner reports a failure in several ways, or in none.
    with suppress(SystemExit, tools.ToolFailed, RuntimeError):
        runner.build(
            sources=[source.absolute() for source in sources],
            hdl_toplevel=top,
            build_dir=work,
            build_args=["--timing", "-Wno-fatal"] if simulator == "verilator" else [],
            defines=defines or {},
            timescale=("1ns", "1ps"),
            always=True,
            waves=waves,
        )
        runner.test(
            test_module=module,
            hdl_toplevel=top,
            test_dir=work,
            results_xml=os.fspath(results),
            # Rewriting assertions would load pytest, and rewrite every module that the bench imports.
            extra_env={"COCOTB_REWRITE_ASSERTION_FILES": "", **(env or {})},
            waves=waves,
        )
    _check(results, tests, simulator, ending="\n".join(printed[-15:]))
    dump = next((file for file in work.iterdir() if waves and file.suffix in (".fst", ".vcd")), None)
    return dump and dump.replace(dump.with_stem("waves"))


def files_to_keep(work: Path, waves: Path | None) -> dict[str, bytes]:
    """What a bench has left in `work` that a user may want."""
    return {file.name: file.read_bytes() for file in (work / RESULTS, waves) if file}


def _runner(simulator: Simulator) -> tuple[Runner, list[str]]:
    """cocotb's runner, made to start programs so that they can be stopped; and the lines that they print."""
    from cocotb_tools.runner import get_runner

    runner, printed = get_runner(simulator), list[str]()
    runner.log.disabled = True

    def execute(cmds: Sequence[Sequence[str]], cwd: os.PathLike[str] | str) -> None:
        for command in cmds:
            status, output = tools.execute(command, Path(cwd), runner.env)
            printed.extend(output.splitlines())
            if status:
                raise tools.ToolFailed(command[0], status, output)

    runner._execute = execute  # type: ignore[method-assign]
    return runner, printed


def _check(results: Path, tests: int, simulator: Simulator, ending: str) -> None:
    from defusedxml import ElementTree

    if not results.exists():
        raise ToolError(f"{simulator} gave no results:\n{ending}")
    cases = list(ElementTree.parse(results).iter("testcase"))
    for case in cases:
        for problem in (child for child in case if child.tag in ("failure", "error", "skipped")):
            reason = problem.get("error_msg") or problem.get("message") or ending
            raise CheckFailed(f"the simulation failed in {case.get('name')}: {reason}")
    if len(cases) != tests:
        raise ToolError(f"{simulator} ran {len(cases)} tests, not {tests}:\n{ending}")
