"""From a MACHINE to a checked network: choosing the construction that the options ask for."""

import random
from dataclasses import replace

from slrnn.options import Options
from slrnn.progress import step
from slrnn.stages.sources import Spec, load, reference_of, runnable
from synth.allocation import bulk_allocation
from synth.analysis.certify import certify, tolerance
from synth.analysis.minimise import minimise
from synth.analysis.verify import Disagreement
from synth.construct import classic
from synth.errors import CheckFailed, InputError
from synth.model.machine import Machine
from synth.model.network import Network
from synth.model.solution import Construction, Solution, Source

SEARCHED = ("first", "smallest", "layered")


def runner_for(spec: Spec, options: Options) -> Source | Network:
    """What runs strings: the machine itself, unless the options ask for a particular network."""
    shaped = options.changed(["network", "codes", "inputs", "keep_states", "optimize", "epsilon", "effort"])
    return solve(spec, options).network if shaped else runnable(spec, options)


def solve(spec: Spec, options: Options | None = None) -> Solution:
    """The network for a machine, checked against it for strings of every length."""
    options = options or Options()
    with step("Reading"):
        loaded = load(spec, options)
    if isinstance(loaded, Solution):
        with step("Checking the network"):
            return _as_saved(loaded, options)
    with step("Building the network"):
        if not isinstance(loaded, Machine):
            from slrnn.stages import matchers

            return matchers.solve(loaded, options)
        with bulk_allocation():
            reference = reference_of(loaded, options)
            machine = reference if options.keep_states or options.codes else minimise(reference)
        construction = _construct(machine, options)
    with step("Checking the network"), bulk_allocation():
        return certify(construction, reference)


def _construct(machine: Machine, options: Options) -> Construction:
    from slrnn.stages import searches

    if options.network in SEARCHED or searches.fixes_states(options):
        return searches.construct(machine, options)
    if options.optimize and options.network == "auto":
        from slrnn.stages.optimizer import optimize

        found = optimize(machine, options)
        return found._replace(network=found.network.scaled(options.wanted_epsilon))
    options.refuse(["effort"], "a construction that does not search")
    with bulk_allocation():
        return classic.construct(machine, options.network, options.wanted_epsilon)


def _as_saved(saved: Solution, options: Options) -> Solution:
    """A saved network keeps its weights. Nothing that the file says about them is taken on trust."""
    fixed = ["network", "codes", "inputs", "keep_states", "open", "effort"]
    if not saved.network.inputs.is_bytes:
        fixed.append("optimize")
    options.refuse(fixed, "a saved network, which keeps its weights")
    if isinstance(saved.source, Machine):
        try:
            solution = certify(Construction(saved.construction, saved.network, saved.notes), saved.source)
        except Disagreement as found:
            raise CheckFailed(f"the network does not fit its own source: {found}") from None
    else:
        if saved.source is not None:
            from synth.regex.checking.network import check

            check(saved.network, saved.source, random.Random(options.seed))
        solution = replace(saved, codes=(), epsilon=tolerance(saved.network))
    if options.epsilon is not None and options.epsilon > solution.epsilon:
        bound = f"ε = {solution.epsilon}, not {options.epsilon}"
        raise InputError(f"a saved network keeps its weights, and these tolerate {bound}")
    return solution
