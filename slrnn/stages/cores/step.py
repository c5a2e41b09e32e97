"""The step core for a solution, with its proof and its benches."""

from dataclasses import replace
from pathlib import Path

from hdl.core import Core
from hdl.step import StepCore
from hdl.step_file import StepStyle, step_component, step_core
from sim.runner import RESULTS, Simulator, files_to_keep
from sim.step import proof, simulation
from slrnn.options import Options
from slrnn.stages.cores import Entry, Files
from synth.model.machine import Machine
from synth.model.solution import Solution
from synth.parallel import side_by_side


def _style(solution: Solution, options: Options) -> StepStyle:
    options.refuse(["stride"], "a step core")
    network = solution.network
    folded = options.optimize or network.mapping or network.inputs.is_bytes
    return StepStyle(
        neurons=options.neurons or ("folded" if folded else "accumulator"),
        register_outputs=options.register_outputs,
        state_port=options.state_port,
    )


def component(solution: Solution, options: Options) -> StepCore:
    return step_component(solution, _style(solution, options))


def generate(solution: Solution, name: str, options: Options) -> Core:
    return step_core(solution, name, _style(solution, options))


def neuron_form(solution: Solution, options: Options) -> str:
    return _style(solution, options).neurons


def prove(solution: Solution, core: Core, work: Path) -> Entry:
    proof.prove(solution, core, work)
    against = "machine" if isinstance(solution.source, Machine) else "network"
    summary = f"The Verilog equals the {against} on every clock, from power-up on."
    return {"summary": summary, "against": against}


def simulate(
    solution: Solution, core: Core, options: Options, work: Path, simulator: Simulator, waves: bool
) -> tuple[Entry, Files]:
    def plain() -> tuple[Entry, Files]:
        folder = work / "plain"
        run = simulation.simulate(solution, core, folder, seed=options.seed, simulator=simulator, waves=waves)
        strings = "every transition, long strings" if run.every_transition else "sampled strings"
        summary = f"{sum(run.clocks.values()):,} clocks agree: power-up, {strings}, idling and resets."
        entry = {"summary": summary, "simulator": simulator, "clocks": run.clocks}
        return entry | {"waves": run.waves and run.waves.name}, files_to_keep(folder, run.waves)

    def with_errors() -> tuple[Entry, Files]:
        folder, error = work / "c3b", solution.epsilon
        noisy = step_core(solution, f"{core.name}_c3b", replace(_style(solution, options), instrumented=True))
        run = simulation.simulate_errors(
            solution, noisy, folder, error=error, seed=options.seed, simulator=simulator
        )
        summary = f"{sum(run.clocks.values()):,} clocks agree with errors of up to ±{error} in every sum."
        files = {
            f"{noisy.name}.v": noisy.verilog.encode(),
            "results_c3b.xml": (folder / RESULTS).read_bytes(),
        }
        return {"summary": summary, "error": error, "clocks": run.clocks}, files

    if neuron_form(solution, options) != "accumulator" or not solution.epsilon:
        return plain()
    (c3b, c3b_files), (entry, files) = side_by_side(with_errors, plain)
    return entry | {"c3b": c3b}, files | c3b_files
