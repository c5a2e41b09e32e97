"""`slrnn run`."""

import json
from typing import Any

import click

from slrnn.commands import common


@click.command("run")
@click.argument("arguments", metavar="MACHINE STRING...", nargs=-1)
@common.regex_option
@click.option("--trace", is_flag=True, help="Show the state, the sums and the latches at each step.")
@common.reading_options
@common.network_options
@common.json_option
def command(
    arguments: tuple[str, ...], regex: tuple[str, ...], trace: bool, as_json: bool, **values: Any
) -> None:
    """Run strings in software.

    A STRING's symbols are its characters where every symbol is one character, else they are separated
    by spaces. Put -- before strings that begin with a dash.
    """
    from slrnn.queries import strings
    from slrnn.stages import solving

    options = common.take_options(values)
    spec, texts = common.spec_and_strings(arguments, regex)
    if not texts:
        raise click.UsageError('give at least one STRING; "" is the empty one')
    if trace and as_json:
        raise click.UsageError("give --trace or --json, not both")
    solution = solving.solve(spec, options) if trace else None
    runner = solving.runner_for(spec, options) if solution is None else solution.network
    parsed = [runner.inputs.parse_string(text) for text in texts]
    if as_json:
        results = [
            {"string": text, "result": strings.result(runner, strings.answers(runner, words))}
            for text, words in zip(texts, parsed, strict=True)
        ]
        click.echo(json.dumps(results, indent=2))
        return
    for words in parsed:
        if solution is not None:
            from slrnn.queries.trace import trace as trace_lines

            click.echo("\n".join(trace_lines(solution, words)))
        click.echo(strings.result_line(runner, words, strings.answers(runner, words)))
