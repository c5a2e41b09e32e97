"""The sizes of searched networks, and the time to find them: `python -m benchmarks.networks --help`.

Every time is CPU time. Whole commands include start-up, the check against the machine and the files.
"""

import json
import random
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import click

from benchmarks.harness.tables import header, row
from benchmarks.harness.timing import run_slrnn
from synth.allocation import bulk_allocation
from synth.model.alphabet import Alphabet
from synth.model.machine import Machine, Move
from synth.model.words import ANY, Cube, Guard
from synth.readers import read
from synth.search.first import first

EXAMPLES = ("parity", "charlotte", *(f"tomita{k}" for k in range(1, 8)), "mod3", "mod5", "turnstile", "jtag")


class Solved(NamedTuple):
    latches: int
    summary: str
    cpu_seconds: float


def solved(machine: str | Path, network: str) -> Solved:
    with tempfile.TemporaryDirectory() as folder:
        run = run_slrnn("solve", machine, "--network", network, "--out", folder)
        latches = json.loads(Path(folder, "network.json").read_text())["latches"]
    return Solved(len(latches), run.output, run.cpu_seconds)


@click.group()
def main() -> None:
    """Each command prints one table of docs/benchmarks/networks.md."""


@main.command()
def smallest() -> None:
    """The bundled examples under three constructions."""
    header("machine", "minsky", "first", "smallest", "proved least", "seconds")
    for name in EXAMPLES:
        latches, summary, seconds = solved(name, "smallest")
        others = (solved(name, network).latches for network in ("minsky", "first"))
        row(name, *others, latches, "yes" if "Proved: no network" in summary else "no", seconds)


@main.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def protocols(files: tuple[Path, ...]) -> None:
    """`--network first` against states × symbols, on machines with named symbols."""
    header("machine", "states", "symbols", "neurons", "ratio", "seconds")
    ratios = []
    for path in files:
        machine = read(path)
        assert isinstance(machine, Machine) and machine.inputs.symbols is not None
        states, symbols = len(machine.states), len(machine.inputs.symbols)
        latches, _, seconds = solved(path, "first")
        ratios.append(states * symbols / latches)
        row(path.stem, states, symbols, latches, ratios[-1], seconds)
    row("geometric mean", "", "", "", geometric_mean(ratios), "")


def random_machine(states: int, cubes: bool) -> Machine:
    """16 moves a state and 3 output bits; on named symbols, or on each state's own cubes of 27 bits."""
    rng = random.Random(states)
    inputs = Alphabet(27) if cubes else Alphabet.named(f"a{k:02}" for k in range(16))

    def guards() -> list[Cube]:
        parts = [ANY] if cubes else list(map(inputs.cube, inputs.word_of))
        while len(parts) < 16:
            care, value = parts.pop(rng.randrange(len(parts)))
            bit = rng.choice([1 << k for k in range(inputs.bits) if not care >> k & 1])
            parts += [Cube(care | bit, value), Cube(care | bit, value | bit)]
        return parts

    moves = tuple(
        tuple(Move(Guard((cube,)), rng.randrange(states), Cube(7, rng.randrange(8))) for cube in guards())
        for _ in range(states)
    )
    names = tuple(map(str, range(states)))
    return Machine(
        name="random", kind="mealy", inputs=inputs, outputs=Alphabet(3), states=names, start=0, moves=moves
    )


@main.command()
def scale() -> None:
    """The construction `first` alone, on random Mealy machines."""
    header("guards", "states", "transitions", "neurons", "seconds")
    for cubes in (False, True):
        for states in (100, 1000, 10_000):
            machine, began = random_machine(states, cubes), time.process_time()
            with bulk_allocation():
                latches = len(first(machine).latches)
            row("cubes" if cubes else "symbols", states, 16 * states, latches, time.process_time() - began)


@main.command()
def activations() -> None:
    """Second-order networks on a random string of 100,000 symbols."""
    header("machine", "activation", "wrong outputs", "largest drift", "seconds")
    for name in ("parity", "tomita4", "mod5"):
        for activation in ("gs3", "sigmoid"):
            options = "--order", "2", "--activation", activation, "--random", "100000", "--json"
            run = run_slrnn("explain", name, *options)
            outcome = json.loads(run.output)["runs"][0]
            row(name, activation, outcome["wrong"], outcome["drift"], run.cpu_seconds)


if __name__ == "__main__":
    main()
