"""Markdown tables, printed a row at a time as the figures arrive."""


def row(*cells: object) -> None:
    """A float is given two decimals."""
    texts = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def header(*names: str) -> None:
    row(*names)
    row(*["---"] * len(names))
