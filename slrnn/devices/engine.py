"""An engine on a board: loading machines into it, and running them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from boards.implementation import read_engine_shape
from boards.link.driver import Driver
from sim.hil.compare import SuiteResult, describe, run_suite
from sim.hil.suites import Suite, default_suites, given_suite
from slrnn.devices import hardware
from slrnn.devices.fitting import Fitted, fit
from slrnn.options import Options
from slrnn.queries import strings
from slrnn.stages.sources import Spec
from synth.engine.shape import Shape
from synth.errors import CheckFailed, InputError
from synth.model.words import Cube


class Engine:
    """An engine on a board, from `connect`. Whatever it answers is checked against the loaded machine."""

    def __init__(self, driver: Driver, shape: Shape) -> None:
        self.driver, self.shape = driver, shape
        self._fitted: Fitted | None = None

    def load(self, machine: Spec, options: Options | None = None) -> Fitted:
        """Solve and send a machine. One that does not fit leaves the last one loaded."""
        fitted, self._fitted = fit(machine, self.shape, options), None
        fitted.send(self.driver)
        self._fitted = fitted
        return fitted

    def run(self, *texts: str | bytes | Sequence[int]) -> list[list[str]]:
        """For each string, the board's answer in the words that `slrnn run` prints."""
        runner = self._loaded.solution.reference
        outcomes = self._run(given_suite(texts, runner.inputs)).outcomes
        outputs = (
            [Cube.exact(answer, runner.outputs.bits) for answer in answers] for _, answers, _ in outcomes
        )
        return [strings.result(runner, cubes) for cubes in outputs]

    def test(self, *, count: int | None = None, seed: int = 1) -> list[SuiteResult]:
        """Run the strings that `slrnn hil` runs when it is given none."""
        return [self._run(suite) for suite in default_suites(self._loaded.solution, count, seed)]

    @property
    def _loaded(self) -> Fitted:
        if self._fitted is None:
            raise InputError("the engine gives no verdict until a machine is loaded")
        return self._fitted

    def _run(self, suite: Suite) -> SuiteResult:
        result = run_suite(self.driver, self._loaded.solution, suite)
        if result.failure:
            raise CheckFailed(describe(result.failure, self._loaded.solution))
        return result


@contextmanager
def connect(folder: str | Path, *, port: str | None = None, virtual: bool = False) -> Iterator[Engine]:
    """The folder's engine: on `port`, on the virtual board, or on the board found by USB."""
    shape = read_engine_shape(Path(folder))
    with hardware.connect(folder, port=port, virtual=virtual) as driver:
        yield Engine(driver, shape)
