"""How the time and memory of `slrnn solve` grow with the machine, and how soon the commands answer.

    python -m benchmarks.scale [--states 10000 100000] [--formats dot kiss2 toml] [--shape random|ring]

Each machine is a Mealy machine of 16 symbols and 16 outputs. A random one has nothing to merge. A ring
tells its states apart only by a string as long as itself, which is the minimiser's worst case.
"""

import argparse
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.harness.timing import run_slrnn

SYMBOLS = 16
Row = tuple[int, int, int, int]
"""State, symbol, target and output."""


def rows(states: int, shape: str) -> Iterator[Row]:
    rng = random.Random(states)
    for state in range(states):
        for symbol in range(SYMBOLS):
            if shape == "ring":
                yield state, symbol, (state + (symbol == 0)) % states, int(state == 0)
            else:
                target = rng.randrange(states) if symbol else (state + 1) % states
                yield state, symbol, target, rng.randrange(16)


def text(table: Iterator[Row], suffix: str) -> Iterator[str]:
    if suffix == "dot":
        yield "digraph {\n__start0 -> s0\n"
        yield from (f's{s} -> s{t} [label="in{a} / out{o}"]\n' for s, a, t, o in table)
        yield "}\n"
    elif suffix == "kiss2":
        yield ".i 4\n.o 4\n"
        yield from (f"{a:04b} s{s} s{t} {o:04b}\n" for s, a, t, o in table)
    else:
        yield 'start = "s0"\n'
        yield from (
            f"[transitions.s{s}]\n" * (a == 0) + f'in{a} = ["s{t}", "out{o}"]\n' for s, a, t, o in table
        )


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--states", nargs="+", type=int, default=[10_000, 100_000])
    parser.add_argument("--formats", nargs="+", choices=["dot", "kiss2", "toml"], default=["dot", "kiss2"])
    parser.add_argument("--shape", choices=["random", "ring"], default="random")
    args = parser.parse_args()
    for arguments in (["--help"], ["run", "parity", "0110"]):
        seconds = median(run_slrnn(*arguments).seconds for _ in range(5))
        print(f"slrnn {' '.join(arguments):18} {seconds:.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        for suffix in args.formats:
            for states in args.states:
                path = Path(folder, f"machine.{suffix}")
                with path.open("w") as file:
                    file.writelines(text(rows(states, args.shape), suffix))
                run = run_slrnn("solve", path, "--out", f"{folder}/out")
                usage = f"{run.seconds:6.1f} s ({run.cpu_seconds:.1f} s CPU) {run.peak_mb:6.0f} MB"
                print(f"{suffix:6}{states:8,} states {usage}", flush=True)


if __name__ == "__main__":
    main()
