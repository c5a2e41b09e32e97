"""The `slrnn` command: finding a sub-command, and turning errors into messages and exit statuses."""

import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import click

from slrnn import progress
from synth.errors import SlrnnError

COMMANDS = (
    *("run", "check", "explain", "solve", "verilog", "sim", "build"),
    *("flash", "hil", "boards", "learn", "export", "examples"),
)
INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"slrnn.commands.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with progress.shown():
                return super().invoke(ctx)
        except SlrnnError as error:
            message, status = str(error), error.exit_status
        except BrokenPipeError:
            raise
        except OSError as error:
            parts = error.filename, error.strerror or error
            message, status = ": ".join(str(part) for part in parts if part), 2
        except MemoryError:
            message, status = "out of memory", 2
        except KeyboardInterrupt:
            message, status = "interrupted", INTERRUPTED
        click.echo(f"slrnn: {message}", err=True)
        raise click.exceptions.Exit(status)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="slrnn")
def commands() -> None:
    """Compile a finite state machine into a threshold network, and that into a proven FPGA circuit.

    MACHINE is a file (.kiss2, .dot, .jff, .toml, .regex or network.json) or the name of an example.
    The exit status is 0 when done, 1 when a check fails, and 2 for bad input or a missing tool.
    """


def main(arguments: Sequence[str] | None = None) -> None:
    # Being told to stop then cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Amaranth says this of a core that an error or Ctrl-C has left half built.
    warnings.filterwarnings("ignore", ".* created but never used")
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    commands.main(arguments, prog_name="slrnn")
