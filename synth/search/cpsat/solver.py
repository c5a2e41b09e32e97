"""CP-SAT under a budget of work rather than of seconds, so that a search always ends the same way."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from ortools.sat.python import cp_model


class Answer(NamedTuple):
    """`proved`: the solution found is optimal; or, with none found, there is none."""

    found: bool
    proved: bool
    solver: cp_model.CpSolver


def solve(model: cp_model.CpModel, work: float, seed: int, *, relax: bool = False) -> Answer:
    """`work` is in CP-SAT's deterministic time. `relax` bounds the objective by linear programming."""
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.random_seed = seed % (1 << 31)
    solver.parameters.max_deterministic_time = work
    solver.parameters.linearization_level = int(relax)
    solver.parameters.cp_model_probing_level = 0
    solver.parameters.symmetry_level = 0
    solver.parameters.max_presolve_iterations = 1
    # CP-SAT would take Ctrl-C for the end of its budget; from a thread, Python still gets it at once.
    solver.parameters.catch_sigint_signal = False
    with ThreadPoolExecutor(1) as pool:
        try:
            status = pool.submit(solver.solve, model).result()
        finally:
            solver.stop_search()
    assert status != cp_model.MODEL_INVALID, model.validate()
    found = status in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    return Answer(found, status in (cp_model.OPTIMAL, cp_model.INFEASIBLE), solver)
