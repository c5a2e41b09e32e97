"""`slrnn explain`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from slrnn.commands import common
from synth.algebra.design import Design
from synth.errors import CheckFailed

if TYPE_CHECKING:
    from slrnn.queries.explanation import Explanation

MAX_RANDOM = 10_000_000


@click.command("explain")
@click.argument("arguments", metavar="MACHINE [STRING]...", nargs=-1)
@common.regex_option
@click.option(
    "--order",
    default="1",
    show_default=True,
    metavar="K|powers",
    help="The most signals in a product; or Eq. 14's one neuron.",
)
@common.option("activation", "The function g.  [default: hard; stairs for --order powers]", Design)
@common.option("outputs", "From an output layer, as part of the state vector, or read one step late.", Design)
@common.option("inputs", "The symbols' codes.  [default: onehot]", Design)
@common.option("states", "The states' codes; split is Theorem 2's.  [default: onehot]", Design)
@common.option(
    "codes", "A TOML file of your own codes.", Design, type=click.Path(path_type=Path), metavar="FILE"
)
@common.option("spare", "Idle units to add, which bring free weights.", Design, metavar="N")
@common.option(
    "epsilon", "The error that hard limiters tolerate.  [default: 0]", Design, type=int, metavar="E"
)
@common.option("keep_states", "Do not merge equivalent states.", Design)
@click.option("--random", type=click.IntRange(1, MAX_RANDOM), metavar="N", help="Run N random symbols too.")
@common.option("seed", "For --random.", type=int)
@click.option("--full", is_flag=True, help="Print tables of any size.")
@common.reading_options
@common.json_option
def command(
    arguments: tuple[str, ...],
    regex: tuple[str, ...],
    random: int | None,
    full: bool,
    as_json: bool,
    **values: Any,
) -> None:
    """Show the linear systems A·W = B and their solutions.

    Where there is none, the relation among rows that forbids one is shown. Each STRING is run through
    the network that the weights define, beside the machine.
    """
    from slrnn.progress import step
    from slrnn.queries.explanation import explain

    spec, texts = common.spec_and_strings(arguments, regex)
    if values["order"].isdecimal():
        values["order"] = int(values["order"])
    design = common.take(Design, values)
    options = common.take_options(values)
    if random is None:
        options.refuse(["seed"], "explain without --random")
    with step("Solving"):
        explanation = explain(spec, design, options)
        strings = [explanation.machine.inputs.parse_string(text) for text in texts]
        text = None if as_json else explanation.text(full)
    if text is not None:
        click.echo(text)
    with step("Running"):
        runs = [_run(explanation, words, listed=True) for words in strings]
        if random is not None:
            runs.append(_run(explanation, explanation.random_words(random, options.seed), listed=False))
    if as_json:
        click.echo(json.dumps(explanation.as_dict() | {"runs": runs}, indent=2))
    elif runs:
        click.echo("\n" + "\n".join(run["summary"] for run in runs))
    if any(run["wrong"] for run in runs):
        raise CheckFailed("the network does not run the machine")


def _run(explanation: Explanation, words: list[int], listed: bool) -> dict[str, Any]:
    from slrnn.queries.strings import result_line
    from synth.model.words import Cube

    machine, (outputs, wrong, drift) = explanation.machine, explanation.run(words)
    latches = f"at most {float(drift):.3g} from" if drift else "exactly"
    summary = (
        f"{len(words):,} symbols, {wrong} wrong outputs; the latches were always {latches} the state's code."
    )
    if listed:
        line = result_line(machine, words, [Cube.exact(word, machine.outputs.bits) for word in outputs])
        summary = f"{line}\n  {summary}"
    return {"symbols": len(words), "wrong": wrong, "drift": float(drift), "summary": summary}
