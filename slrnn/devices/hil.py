"""Hardware in the loop: strings on a board, held against the machine."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from boards.catalog import load_board
from boards.implementation import Implementation, read_engine_shape, read_implementation
from sim.hil.compare import Outcome, SuiteResult, describe, run_suite
from sim.hil.junit import Case, write_junit
from sim.hil.suites import Suite, default_suites, file_suite, given_suite
from slrnn.devices.hardware import PathLike, connect
from slrnn.options import CORE, NETWORK, READING, Options
from slrnn.progress import step
from slrnn.stages.sources import Spec
from synth import storage
from synth.errors import CheckFailed, InputError, SlrnnError
from synth.model.solution import Solution

if TYPE_CHECKING:
    from slrnn.devices.fitting import Fitted


@dataclass(frozen=True, kw_only=True)
class HilResult:
    """What a board answered. `target` says what really ran; `retries` counts faults on the line."""

    solution: Solution
    target: str
    suites: list[SuiteResult]
    retries: int
    loaded: str | None = None
    """A sentence on the machine that an engine was given."""

    @property
    def outcomes(self) -> list[Outcome]:
        return [outcome for suite in self.suites for outcome in suite.outcomes]

    @property
    def symbols(self) -> int:
        return sum(len(outcome.words) for outcome in self.outcomes)

    @property
    def symbols_a_second(self) -> float:
        return self.symbols / sum(suite.seconds for suite in self.suites)

    @property
    def wrong(self) -> int:
        return sum(suite.wrong for suite in self.suites)

    @property
    def summary(self) -> str:
        if failures := [suite.failure for suite in self.suites if suite.failure]:
            shortest = describe(min(failures, key=lambda failure: len(failure.words)), self.solution)
            return f"{self.wrong:,} of {len(self.outcomes):,} strings failed on {self.target}: {shortest}"
        kinds = "; ".join(f"{suite.name}: {len(suite.outcomes):,}" for suite in self.suites)
        speed = f"symbols: {self.symbols:,}, at {self.symbols_a_second:,.0f} a second."
        recovered = f" The link recovered from faults on the line: {self.retries}." if self.retries else ""
        lines = [self.loaded, f"All strings passed on {self.target}.", f"{kinds}; {speed}{recovered}"]
        return "\n".join(filter(None, lines))


class BoardDisagrees(CheckFailed):
    """The board gave a wrong answer. `result` holds them all."""

    def __init__(self, result: HilResult) -> None:
        super().__init__(result.summary)
        self.result = result


def hil(
    folder: PathLike,
    strings: Sequence[str | bytes | Sequence[int]] | None = None,
    *,
    file: PathLike | None = None,
    port: str | None = None,
    virtual: bool = False,
    count: int | None = None,
    seed: int | None = None,
    junit: PathLike | None = None,
    load: Spec | None = None,
    options: Options | None = None,
) -> HilResult:
    """Run strings on the board, and raise CheckFailed unless it agrees with the machine on them all.

    With neither `strings` nor a `file` of them, it runs every transition and then `count` random
    strings. The file `junit` is written however the run ends. An engine is first given the machine
    `load`, read with `options`.
    """
    folder, title = Path(folder), f"slrnn hil {Path(folder).name}"
    cases: list[Case] = []

    def record(*more: Case) -> None:
        if junit is not None:
            write_junit(Path(junit), title, [*cases, *more])

    record(Case("board", problem="error", message="the run did not finish"))
    try:
        built = read_implementation(folder)
        fitted = _to_load(folder, built, load, options or Options())
        solution = storage.load(folder / "network.json") if fitted is None else fitted.solution
        suites = _suites(solution, strings, file, count, seed)
        with step("Testing the board"), connect(folder, port=port, virtual=virtual) as driver:
            if fitted is not None:
                fitted.send(driver)
            results = [run_suite(driver, solution, suite) for suite in suites]
            cases += [_case(result, solution) for result in results]
            result = HilResult(
                solution=solution,
                target=_target(built, virtual),
                suites=results,
                retries=driver.retries,
                loaded=None if fitted is None else fitted.summary,
            )
            if result.wrong:
                raise BoardDisagrees(result)
    except BoardDisagrees:
        record()
        raise
    except SlrnnError as error:
        verdict = isinstance(error, CheckFailed)
        record(Case("board", problem="failure" if verdict else "error", message=str(error)))
        raise
    record()
    return result


def _to_load(folder: Path, built: Implementation, machine: Spec | None, options: Options) -> Fitted | None:
    """What an engine must be given before it runs strings; None for a build of one fixed machine."""
    if machine is not None:
        from slrnn.devices.fitting import fit

        return fit(machine, read_engine_shape(folder), options)
    if built.takes_loads:
        raise InputError("holds an engine, which needs a machine: add --load MACHINE", folder)
    options.refuse(READING + NETWORK + CORE, "`hil` without --load")
    return None


def _suites(
    solution: Solution,
    strings: Sequence[str | bytes | Sequence[int]] | None,
    file: PathLike | None,
    count: int | None,
    seed: int | None,
) -> list[Suite]:
    inputs = solution.network.inputs
    given = [] if strings is None else [given_suite(strings, inputs)]
    given += [] if file is None else [file_suite(Path(file), inputs)]
    if given and (count is not None or seed is not None):
        raise InputError("--count and --seed shape the default strings, and do not apply to given ones")
    return given or default_suites(solution, count, 1 if seed is None else seed)


def _case(result: SuiteResult, solution: Solution) -> Case:
    if result.failure is None:
        return Case(result.name, result.seconds)
    message = f"{result.wrong} of {len(result.outcomes)} strings wrong: {describe(result.failure, solution)}"
    return Case(result.name, result.seconds, "failure", message)


def _target(built: Implementation, virtual: bool) -> str:
    if not virtual:
        return f"the {built.board}"
    if load_board(built.board).family == "ecp5":
        return f"the virtual {built.board} (the synthesised netlist, not {built.files[0]} itself)"
    return f"the virtual {built.board} ({built.files[0]}, unpacked)"
