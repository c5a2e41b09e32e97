"""Arguments and options that several commands share."""

import json
import os
from annotationlib import get_annotations
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from slrnn.options import Options
from synth.choices import choices

if TYPE_CHECKING:
    from slrnn.results.folder import Result
    from slrnn.stages.sources import Spec


Decorator = Callable[[Any], Any]


def group(*decorators: Decorator) -> Decorator:
    def apply(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def option(field: str, help: str, owner: type = Options, **settings: Any) -> Decorator:
    """The option for a field of a dataclass, which supplies its default and its choices."""
    default = getattr(owner, field)
    if words := choices(owner, field):
        settings["type"] = click.Choice(words, case_sensitive=False)
    elif isinstance(default, bool):
        settings["is_flag"] = True
    shown = default is not None and default is not False
    return click.option(
        f"--{field.replace('_', '-')}", default=default, show_default=shown, help=help, **settings
    )


reading_options = group(
    option("start", "The start state, in place of the file's.", metavar="STATE"),
    option("kind", "What a DOT diagram is, where its labels leave doubt."),
    option("labels", "Whether a label such as a,b is one symbol, a list, or a string of characters."),
    option("search", "Patterns may match anywhere, as in re.search; else they must match the whole string."),
    option("ignore_case", "Patterns ignore the case of ASCII letters."),
    option(
        "open",
        "Where the machine is silent: hold the state, or leave it free.  "
        "[default: hold; free for a table under --optimize]",
    ),
)

network_options = group(
    option("network", "The construction."),
    option(
        "codes",
        "A TOML file of your own state, input and output codes.",
        type=click.Path(path_type=Path),
        metavar="FILE",
    ),
    option("inputs", "How symbols are coded on the input."),
    option("keep_states", "Do not merge equivalent states."),
    option(
        "epsilon",
        "The error that every sum must tolerate.  [default: 1; 0 under --optimize]",
        type=int,
        metavar="E",
    ),
    option("optimize", "Search for the best circuit."),
    option("effort", "How long searches run, as a multiple of the usual.", type=float),
    option("seed", "For searches, test strings and placement.", type=int),
)

core_options = group(
    option("name", "The top module's name.  [default: the machine's]"),
    option("core", "The core's ports.  [default: stream for patterns, else step]"),
    option("neurons", "The neurons' form.  [default: accumulator; folded for patterns and under --optimize]"),
    option("stride", "Bytes a clock, in a stream core.", type=int, metavar="K"),
    option("register_outputs", "Put a register on o: a clock of latency."),
    option("state_port", "Add the port `state`, with a named constant for each state."),
)

regex_option = click.option(
    "--regex", metavar="PATTERN", multiple=True, help="A pattern in place of MACHINE; may be repeated."
)
machine_argument = group(click.argument("machine", required=False), regex_option)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where results go.  [default: build/NAME]",
)
simulator_options = group(
    click.option(
        "--simulator", type=click.Choice(["icarus", "verilator"]), default="icarus", show_default=True
    ),
    click.option("--waves", is_flag=True, help="Keep the simulation's waveforms."),
)


def take[Settings](owner: type[Settings], values: dict[str, Any]) -> Settings:
    """Remove a dataclass's fields from a command's keyword arguments, and make one of them."""
    return owner(**{name: values.pop(name) for name in get_annotations(owner) if name in values})


def take_options(values: dict[str, Any]) -> Options:
    return take(Options, values)


def spec_of(machine: str | None, regex: tuple[str, ...], default: str | None = None) -> Spec:
    """What MACHINE or --regex names."""
    if regex and machine is not None:
        raise click.UsageError("give MACHINE or --regex, not both")
    if regex:
        from synth.model.patterns import Patterns

        return Patterns(name="regex", patterns=tuple(map(os.fsencode, regex)))
    if (name := default if machine is None else machine) is None:
        raise click.UsageError("give a MACHINE, or --regex PATTERN; `slrnn examples` lists some machines")
    return name


def spec_and_strings(arguments: tuple[str, ...], regex: tuple[str, ...]) -> tuple[Spec, tuple[str, ...]]:
    """From `MACHINE STRING...`, where --regex may take the place of MACHINE."""
    if regex or not arguments:
        return spec_of(None, regex), arguments
    return arguments[0], arguments[1:]


def print_result(
    result: Result, as_json: bool, layout: Callable[[dict[str, Any], Path], str] | None = None
) -> None:
    from slrnn.results.summary import summary

    lay_out = layout or summary
    click.echo(json.dumps(result.report, indent=2) if as_json else lay_out(result.report, result.folder))
