"""`slrnn hil`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from slrnn.commands import common

if TYPE_CHECKING:
    from slrnn.devices.hil import HilResult


@click.command("hil")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("strings", metavar="[STRING]...", nargs=-1)
@click.option("--port", metavar="PORT", help="The board's serial port, if it is not found by itself.")
@click.option("--virtual", is_flag=True, help="Run the bitstream in a simulator, with no board.")
@click.option("--file", type=click.Path(path_type=Path), metavar="FILE", help="Run its strings, one a line.")
@click.option("--count", type=int, metavar="N", help="How many random strings (20; for patterns, 200).")
@click.option("--seed", type=int, metavar="N", help="Choose other random strings.")
@click.option("--junit", type=click.Path(path_type=Path), metavar="FILE", help="Write JUnit XML.")
@click.option("--load", metavar="MACHINE", help="First load this machine, or --regex, into DIR's engine.")
@common.regex_option
@common.reading_options
@common.json_option
def command(
    folder: Path, strings: tuple[str, ...], load: str | None, regex: tuple[str, ...], **values: Any
) -> None:
    """Run strings on the board, and compare its answers with the machine's.

    DIR is the folder that `build` left. With no strings, run every transition and then long random
    strings.
    """
    own = {
        name: values.pop(name) for name in ("port", "virtual", "file", "count", "seed", "junit", "as_json")
    }
    machine = common.spec_of(load, regex) if load is not None or regex else None
    run_and_print(folder, strings=strings or None, load=machine, options=common.take_options(values), **own)


def run_and_print(folder: Path, *, as_json: bool = False, **options: Any) -> None:
    """The options are those of `slrnn.devices.hil.hil`."""
    from slrnn.devices.hil import BoardDisagrees, hil

    given = bool(options.get("strings") or options.get("file"))
    try:
        result = hil(folder, **options)
    except BoardDisagrees as error:
        _print(error.result, given, as_json)
        raise
    _print(result, given, as_json)
    if not as_json:
        # Given strings leave on standard output exactly what `run` prints.
        click.echo(result.summary, err=given)


def _print(result: HilResult, given: bool, as_json: bool) -> None:
    from slrnn.queries import strings
    from synth.model.words import Cube

    runner = result.solution.reference
    shown = [
        (outcome, [Cube.exact(answer, runner.outputs.bits) for answer in outcome.answers])
        for outcome in (result.outcomes if given else [])
    ]
    if not as_json:
        for outcome, outputs in shown:
            click.echo(strings.result_line(runner, outcome.words, outputs))
        return
    report = {
        "passed": not result.wrong,
        "summary": result.summary,
        "strings": len(result.outcomes),
        "wrong": result.wrong,
        "symbols": result.symbols,
        "symbols_a_second": round(result.symbols_a_second),
        "retries": result.retries,
        "results": [
            {
                "string": runner.inputs.show_string(outcome.words),
                "result": strings.result(runner, outputs),
                "right": outcome.first_wrong is None,
            }
            for outcome, outputs in shown
        ],
    }
    click.echo(json.dumps(report, indent=2))
