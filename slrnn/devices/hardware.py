"""A build folder and a board: programming it, and connecting to it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from boards import loaders, usb
from boards.catalog import load_board
from boards.implementation import read_implementation
from boards.link.driver import Driver, LinkError, WrongDesign
from slrnn.progress import step
from synth.errors import CheckFailed, InputError

PathLike = str | os.PathLike[str]


def flash(folder: PathLike, *, port: str | None = None) -> str:
    """Program the board with the folder's bitstream, and return its serial port once that is back."""
    folder = Path(folder)
    built = read_implementation(folder)
    built.check_bitstream(folder)
    with step(f"Programming the {built.board}"):
        return loaders.program(load_board(built.board), folder / built.files[0], port)


@contextmanager
def connect(folder: PathLike, *, port: str | None = None, virtual: bool = False) -> Iterator[Driver]:
    """A driver for the folder's design: on `port`, on the virtual board, or on the board found by USB."""
    folder = Path(folder)
    built = read_implementation(folder)
    board, settings = load_board(built.board), built.link
    if settings is None:
        raise InputError("was built with --pins, so it has no UART to take strings; build it without", folder)
    if virtual and port is not None:
        raise InputError("--port and --virtual exclude each other")
    if not virtual:
        device = usb.find_port(board).device if port is None else port
        remedy = f"if this build is not on the board, run `slrnn flash {folder}`"
        with usb.open_port(device, settings.baud) as serial_port:
            try:
                yield Driver(serial_port, settings)
            except (LinkError, WrongDesign) as error:
                raise type(error)(f"{device}: {error}; {remedy}") from None
        return

    # Pseudo-terminals do not exist on every system, and the simulator is slow to import.
    from sim.virtual.board import TIMEOUT_SECONDS, VirtualBoard

    with VirtualBoard(folder, board, settings.baud) as chip, usb.open_port(chip.port, settings.baud) as pty:
        try:
            yield Driver(pty, settings, timeout=TIMEOUT_SECONDS, clock=chip.seconds)
        except (LinkError, WrongDesign) as error:
            # No cable can be at fault here.
            raise CheckFailed(f"{folder / built.files[0]} fails on the virtual board: {error}") from None
    # Last, so that a change which shows in the answers is reported with its string.
    built.check_bitstream(folder)
