"""Mutated files through the readers, and through `solve` where a file is accepted.

    python -m benchmarks.fuzz [--count 1000] [--seed 0] [FILE ...]

Unless others are named, the files are the bundled examples, each also as DOT and as a saved network, and a
sample for each other reader.
A finding is any exception but slrnn's own errors; its file is kept in build/fuzz.
"""

import argparse
import random
import re
import sys
import tempfile
import traceback
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import constraints
from boards.bitstream import check_request
from boards.catalog import load_board
from slrnn import Options, solve
from slrnn.stages.cores import generate
from slrnn.stages.sources import examples
from synth.errors import SlrnnError
from synth.export.dot import to_dot
from synth.files import read_text, replace_file
from synth.model.alphabet import Alphabet
from synth.model.machine import Machine
from synth.readers.string_list import read_string_list
from synth.readers.strings import read_strings
from synth.storage import dumps

ODD_WORDS = ("", "\n", " ", "null", "true", "[]", "{}", '""', "-1", "0", "1", "1.5", "9" * 30)
ODD = (*ODD_WORDS, *'*-!|/,#"\\<>{}[]=.ε')
JFLAP = """<structure><type>fa</type><automaton>
<state id="0" name="a"><initial/></state> <state id="1" name="b"><final/></state>
<transition><from>0</from><to>1</to><read>x</read></transition>
<transition><from>1</from><to>0</to><read/></transition>
</automaton></structure>"""
OTHERS = [
    (".jff", JFLAP),
    (".regex", "^(get|put) [a-z]{2,4}\\b.*?$\n(?i)é+[^0-9]\n"),
    (".csv", "string,label\n,reject\n01,accept\n110,reject\n"),
    (".txt", "3 2\n1 0\n0 2 0 1\n1 3 1 1 0\n"),
    (".txt", "+\n- 0 1\n+ 1 1 0\n"),
    (".strings", 'up down up\n""\n#1 down # a remark\n'),
    (".codes", '[states]\neven = "01"\nodd = [1, 0]\n[inputs]\n0 = "10"\n1 = "01"\n'),
    (".pins", read_text(Path(constraints.__file__).with_name("pins") / "icebreaker-buttons.toml")),
]
PARITY = generate(solve("parity"), Options())
USES: dict[str, Callable[[Path], object]] = {
    ".strings": lambda path: read_string_list(path, Alphabet.named(["up", "down"])),
    ".csv": read_strings,
    ".txt": read_strings,
    ".codes": lambda path: solve("parity", Options(codes=path, network="layered")),
    ".pins": lambda path: check_request(PARITY, load_board("icebreaker"), pins=path),
}


def bundled() -> list[tuple[str, str]]:
    samples = OTHERS * 4
    for path in examples().values():
        solution = solve(path)
        samples += [(path.suffix, read_text(path)), (".json", dumps(solution))]
        if isinstance(solution.source, Machine):
            samples.append((".dot", to_dot(solution.source)))
    return samples


def mutated(text: str, rng: random.Random) -> str:
    """With a few lines or tokens dropped, repeated or replaced."""
    pieces = text.splitlines(keepends=True) if rng.random() < 0.2 else re.findall(r'"[^"\n]*"|\w+|\W', text)
    places = [k for k, piece in enumerate(pieces) if piece.strip()]
    for k in rng.choices(places, k=rng.choice((1, 1, 2, 3))):
        other = pieces[rng.choice(places)]
        pieces[k] = rng.choice((other, other, rng.choice(ODD), pieces[k] + rng.choice(ODD), pieces[k] * 2))
    return "".join(pieces)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    samples = [(path.suffix, read_text(path)) for path in args.files] or bundled()
    rng, outcomes = random.Random(args.seed), Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        for case in range(args.count):
            suffix, text = rng.choice(samples)
            path = Path(folder, f"mutant{suffix}")
            path.write_bytes(mutated(text, rng).encode())
            try:
                USES.get(suffix, solve)(path)
                outcomes["accepted"] += 1
            except SlrnnError:
                outcomes["refused"] += 1
            except Exception:
                outcomes["findings"] += 1
                replace_file(kept := Path("build/fuzz", f"{args.seed}-{case}{suffix}"), path.read_bytes())
                print(kept, traceback.format_exc(limit=-1))
    print(", ".join(f"{outcomes[name]:,} {name}" for name in ("accepted", "refused", "findings")))
    sys.exit(bool(outcomes["findings"]))


if __name__ == "__main__":
    main()
