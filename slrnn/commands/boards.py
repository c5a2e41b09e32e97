"""`slrnn boards`."""

import click


@click.command("boards")
def command() -> None:
    """List the boards that `build --board` knows."""
    from boards.catalog import board_names, load_board
    from synth.columns import aligned

    rows = [("board", "FPGA", "cells", "MHz", "loaders", "product")]
    for board in map(load_board, board_names()):
        loaders = ", ".join(loader[0] for loader in board.loaders)
        rows.append(
            (board.name, board.fpga, str(board.cells), f"{board.oscillator_mhz:g}", loaders, board.title)
        )
    click.echo("\n".join(aligned(rows, left=(0, 1, -2, -1))))
