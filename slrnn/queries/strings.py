"""Running a string, and printing its result as `run` and `hil` do."""

from collections.abc import Sequence

from synth.model.alphabet import VERDICTS, gives_verdicts
from synth.model.network import Network
from synth.model.patterns import Patterns
from synth.model.solution import Source
from synth.model.words import Cube

Runner = Source | Network


def answers(runner: Runner, words: Sequence[int]) -> list[Cube]:
    """The outputs; for patterns only the last, since each of the others would cost a match of its own."""
    if isinstance(runner, Patterns):
        return [Cube.exact(runner.verdict(bytes(words)), runner.outputs.bits)]
    return runner.run(words)


def result(runner: Runner, outputs: Sequence[Cube]) -> list[str]:
    """An acceptor's verdict; each pattern's verdict, the first pattern's first; or else all the outputs."""
    if gives_verdicts(runner):
        care, value = outputs[-1]
        return [VERDICTS[value >> k & 1] if care >> k & 1 else "-" for k in range(runner.outputs.bits)]
    return [runner.outputs.show(output) for output in outputs]


def result_line(runner: Runner, words: Sequence[int], outputs: Sequence[Cube]) -> str:
    return " ".join([runner.inputs.show_string(words) or '""', "->", *result(runner, outputs)])
