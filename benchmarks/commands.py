"""Time every command, and its Python call, at a usual size and at ten times that.

    python -m benchmarks.commands [--only NAME...] [--sizes 1 10]

The usual machine is a random Mealy machine of 20 states and 4 symbols, the usual rule set has 4 random
patterns, and the usual sample 1,000 strings. A command's time includes starting Python and its imports.
"""

import argparse
import os
import random
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

import slrnn
from benchmarks.harness.timing import run_slrnn
from slrnn import Options

BOARD = "icebreaker"
STRING = "abcd" * 25
CASES: dict[str, tuple[str, Callable[[], object]]] = {
    "run": (f"run m.dot {STRING}", lambda: slrnn.run("m.dot", STRING)),
    "check": ("check m.dot m.dot", lambda: slrnn.check("m.dot", "m.dot")),
    "explain": ("explain m.dot", lambda: slrnn.explain("m.dot")),
    "solve": ("solve m.dot", lambda: slrnn.save("m.dot")),
    "first": ("solve m.dot --network first", lambda: slrnn.save("m.dot", Options(network="first"))),
    "export": ("export m.dot --to onnx", lambda: slrnn.export("m.dot", "onnx")),
    "verilog": ("verilog m.dot", lambda: slrnn.verilog("m.dot")),
    "optimize": (
        "verilog m.dot --optimize balanced",
        lambda: slrnn.verilog("m.dot", Options(optimize="balanced")),
    ),
    "sim": ("sim m.dot", lambda: slrnn.simulate("m.dot")),
    "build": (
        f"build m.dot --board {BOARD} --no-cache",
        lambda: slrnn.build("m.dot", board=BOARD, cache=False),
    ),
    "rebuild": (f"build m.dot --board {BOARD}", lambda: slrnn.build("m.dot", board=BOARD)),
    "hil": ("hil build/m --virtual", lambda: slrnn.hil("build/m", virtual=True)),
    "matcher": (
        "verilog r.regex --search --stride 4",
        lambda: slrnn.verilog("r.regex", Options(search=True, stride=4)),
    ),
    "learn": ("learn sample.txt", lambda: slrnn.learn("sample.txt")),
}


def write_inputs(size: int) -> None:
    rng, states = random.Random(size), 20 * size
    edges = []
    for state in range(states):
        for symbol in "abcd":
            target = (state + 1) % states if symbol == "a" else rng.randrange(states)
            edges.append(f's{state} -> s{target} [label="{symbol} / {rng.choice("wxyz")}"]')
    Path("m.dot").write_text("digraph {\n__start0 -> s0\n" + "\n".join(edges) + "\n}\n")
    pieces = [*"abcdefghijklmnopqrstuvwxyz", r"\d+", "[a-f]{2}", r"\s*", "(get|put)", ".?"]
    Path("r.regex").write_text("".join("".join(rng.choices(pieces, k=12)) + "\n" for _ in range(4 * size)))
    strings = ["".join(rng.choices("01", k=rng.randrange(25))) for _ in range(1000 * size)]
    Path("sample.txt").write_text("".join(f"{'+-'['0110' in text]} {' '.join(text)}\n" for text in strings))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--sizes", nargs="+", type=int, default=[1, 10])
    args = parser.parse_args()
    # The API imports lazily; a call's time is to leave that out.
    for name in dir(slrnn):
        getattr(slrnn, name)
    for size in args.sizes:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            os.environ["SLRNN_CACHE"] = f"{folder}/cache"
            write_inputs(size)
            for name in args.only:
                command, call = CASES[name]
                run = run_slrnn(*command.split())
                start = time.perf_counter()
                call()
                called = time.perf_counter() - start
                usage = f"{run.seconds:6.2f} s ({run.cpu_seconds:.2f} s CPU)"
                print(f"{name:9}x{size:<3} command {usage}, call {called:6.2f} s", flush=True)


if __name__ == "__main__":
    main()
