"""`slrnn build`."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from slrnn.commands import common

ENGINE_SIZES = ("engine_neurons", "weight_bits", "output_bits")


@click.command("build")
@common.machine_argument
@click.option("--board", required=True, metavar="NAME", help="One of those that `slrnn boards` lists.")
@click.option("--clock", type=float, metavar="MHZ", help="Run from the PLL at this frequency.")
@click.option(
    "--pins", type=click.Path(path_type=Path), metavar="FILE", help="Wire the core to pins, not to the UART."
)
@click.option("--flash", is_flag=True, help="Then program the board.")
@click.option("--hil", is_flag=True, help="Then run test strings on the board.")
@click.option("--virtual", is_flag=True, help="With --hil: on a simulation of the bitstream.")
@click.option("--port", metavar="PORT", help="With --flash or --hil: the board's serial port.")
@click.option("--no-cache", is_flag=True, help="Build again even if nothing has changed.")
@click.option("--engine", is_flag=True, help="Build the engine, which takes any machine from `hil --load`.")
@click.option(
    "--engine-neurons", type=int, metavar="N", help="The engine's size.  [default: fills the board]"
)
@click.option("--weight-bits", type=int, metavar="N", help="The width of the engine's weights.")
@click.option("--output-bits", type=int, metavar="N", help="The width of the engine's output.")
@common.reading_options
@common.network_options
@common.core_options
@common.simulator_options
@common.out_option
@common.json_option
def command(
    machine: str | None, regex: tuple[str, ...], out: Path | None, as_json: bool, **values: Any
) -> None:
    """Prove and simulate, then synthesise, place, route and pack a bitstream.

    MACHINE is the example `parity` unless another is given.
    """
    _check_usage(machine is not None or bool(regex), as_json, values)
    options = common.take_options(values)
    request = {name: values[name] for name in ("board", "simulator", "waves")}
    request |= {"clock_mhz": values["clock"], "out": out, "cache": not values["no_cache"]}
    if values["engine"]:
        from slrnn.builds import engine

        options.refuse([field.name for field in fields(options) if field.name != "seed"], "the engine")
        neurons, weight_bits, output_bits = (values[name] for name in ENGINE_SIZES)
        result = engine.build(
            neurons=neurons, weight_bits=weight_bits, output_bits=output_bits, seed=options.seed, **request
        )
        common.print_result(result, as_json, engine.summary)
    else:
        from slrnn.builds import core

        result = core.build(
            common.spec_of(machine, regex, default="parity"), options, pins=values["pins"], **request
        )
        common.print_result(result, as_json)

    port = values["port"]
    if values["flash"]:
        from slrnn.devices.hardware import flash

        # The port can come back under another name.
        port = flash(result.folder, port=port)
    if values["hil"]:
        from slrnn.commands.hil import run_and_print

        run_and_print(result.folder, port=port, virtual=values["virtual"])


def _check_usage(names_machine: bool, as_json: bool, values: dict[str, Any]) -> None:
    engine, flash, hil, pins, port = (values[name] for name in ("engine", "flash", "hil", "pins", "port"))
    if values["virtual"] and (flash or port or not hil):
        raise click.UsageError("--virtual needs --hil, and takes the place of --flash and --port")
    if port and not (flash or hil):
        raise click.UsageError("--port needs --flash or --hil")
    if as_json and hil:
        raise click.UsageError("--json prints one document; run `slrnn hil --json` afterwards")
    if hil and pins:
        raise click.UsageError("--hil needs the UART link, which --pins replaces")
    if engine and (names_machine or pins or hil):
        raise click.UsageError("--engine takes no machine, --pins or --hil; load one later with `hil --load`")
    if not engine and any(values[name] is not None for name in ENGINE_SIZES):
        raise click.UsageError("--engine-neurons, --weight-bits and --output-bits need --engine")
