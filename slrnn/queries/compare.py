"""`slrnn check` without the command line: any two MACHINEs, compared on strings of every length."""

from slrnn.options import READING, Options
from slrnn.stages.solving import solve
from slrnn.stages.sources import Spec, answers_for, runnable
from synth.allocation import bulk_allocation
from synth.analysis.equivalence import Comparable, Difference, distinguish
from synth.model.machine import Machine
from synth.model.patterns import Patterns


def _comparables(left: Spec, right: Spec, options: Options | None = None) -> tuple[Comparable, Comparable]:
    """Each side takes the reading options that apply to it; one that applies to neither is an error."""
    options = options or Options()
    options.refuse(sorted(set(READING) - _applying(left) - _applying(right)), "either machine")

    def side(spec: Spec) -> Comparable:
        own = Options(**{field: getattr(options, field) for field in _applying(spec)})
        runner = runnable(spec, own)
        return solve(runner).network if isinstance(runner, Patterns) else runner

    return side(left), side(right)


def check(
    left: Spec, right: Spec, options: Options | None = None, *, shared_symbols: bool = False
) -> Difference | None:
    """A shortest string that tells the two apart, or None if they are equivalent."""
    with bulk_allocation():
        return distinguish(*_comparables(left, right, options), shared_only=shared_symbols)


def _applying(spec: Spec) -> set[str]:
    """Whatever has a start state may also leave transitions open."""
    answers = set(answers_for(spec))
    return answers | {"open"} if "start" in answers or isinstance(spec, Machine) else answers
