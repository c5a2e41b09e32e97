"""Other people's patterns and automata: `python -m benchmarks.matchers.corpus --help`."""

import re
import tempfile
import time
import tomllib
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from benchmarks.harness.timing import run_slrnn
from slrnn.options import Options
from slrnn.stages import matchers
from synth.errors import InputError
from synth.model.nfa import Nfa
from synth.model.patterns import Patterns
from synth.model.solution import Solution, describe
from synth.readers import Reading, read
from synth.regex.neurons import automaton_of

EXISTING = click.Path(exists=True, path_type=Path)


@click.group()
def main() -> None:
    warnings.simplefilter("ignore", FutureWarning)


def accepted(pattern: bytes, flags: int = 0) -> re.Pattern[bytes] | None:
    try:
        return re.compile(pattern, flags)
    except re.error, OverflowError:
        return None


def grouped(pattern: str) -> bytes:
    """The pattern with each non-ASCII character as a group, by plain rewriting of its text."""

    def rewrite(token: re.Match[str]) -> str:
        wide = [char for char in token[0] if not char.isascii()]
        narrow = [re.sub(r"[^\0-\x7f]", "", token[0])] if token[0][0] == "[" else []
        return f"(?:{'|'.join(wide + [part for part in narrow if part != '[]'])})" if wide else token[0]

    return re.sub(r"\[(?:\\.|[^\]\\])+\]|\\?.", rewrite, pattern).encode()


def haystack_of(case: dict[str, Any]) -> bytes:
    text: bytes = case["haystack"].encode()
    return text.decode("unicode_escape").encode("latin-1") if case.get("unescape") else text


def outcomes(case: dict[str, Any], haystack: bytes) -> Iterator[str]:
    texts = case["regex"] if isinstance(case["regex"], list) else [case["regex"]]
    flags = re.IGNORECASE * case.get("case-insensitive", False)
    if not texts or not all(accepted(text.encode(), flags) for text in texts):
        yield "no pattern" if not texts else "not accepted by re"
        return
    encoded = tuple(text.encode() for text in texts)
    cuts = range(0, len(haystack) + 1, 1 + len(haystack) // 20)
    strings = [haystack, *(haystack[:k] for k in cuts), *(haystack[k:] for k in cuts)]
    for search in (False, True):
        patterns = Patterns(name="case", patterns=encoded, search=search, ignore_case=bool(flags))
        try:
            network = matchers.solve(patterns, Options()).network
        except InputError as error:
            yield "refused: " + re.sub(
                r" at position \d+|[\d,]+ positions", "", error.cause.rpartition("`: ")[2]
            )
            return
        match = re.search if search else re.fullmatch
        wanted = [sum(bool(match(grouped(t), s, flags)) << k for k, t in enumerate(texts)) for s in strings]
        yield "agrees" if automaton_of(network).judge(strings) == wanted else f"DIFFERS: {case['name']}"


@main.command()
@click.argument("folder", type=EXISTING)
def rust(folder: Path) -> None:
    """Hold networks against `re` on the test files of Rust's regex crate, with and without --search."""
    counts = Counter[str]()
    for path in sorted(folder.rglob("*.toml")):
        for case in tomllib.loads(path.read_text(encoding="utf-8"))["test"]:
            counts[min(outcomes(case, haystack_of(case)), key=lambda outcome: outcome == "agrees")] += 1
    for outcome, count in counts.most_common():
        click.echo(f"{count:5} {outcome}")
    click.echo(f"{counts.total():5} in all, in {time.process_time():.0f} s of CPU time")
    raise SystemExit(any(outcome.startswith("DIFFERS") for outcome in counts))


@main.command()
@click.argument("rules", type=EXISTING)
def brill(rules: Path) -> None:
    """Time `slrnn solve` on those rules, written between slashes, that `re` accepts."""
    patterns = [line[1:-1] for line in rules.read_bytes().splitlines() if accepted(line[1:-1])]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "brill.regex")).write_bytes(b"\n".join(patterns))
        run = run_slrnn("solve", path, "--search", "--out", f"{folder}/out")
    click.echo(f"{run.output}{len(patterns)} rules in {run.cpu_seconds:.1f} s of CPU time")


def reading_of(path: Path, reading: Reading) -> str:
    try:
        source = read(path, reading)
    except InputError as error:
        return f"refused: {error.cause}"
    if isinstance(source, Nfa):
        solution = matchers.solve(source, Options())
        return f"{describe(source)}, {len(solution.network.latches)} latches. {solution.notes[0]}"
    return describe(source.source if isinstance(source, Solution) else source)


@main.command()
@click.argument("files", type=EXISTING, nargs=-1)
def automata(files: tuple[Path, ...]) -> None:
    """Read JFLAP and DOT files, under each --labels if a file asks for one, and solve the NFAs."""
    for path in files:
        click.echo(f"{path.name}: {(outcome := reading_of(path, Reading()))}")
        for labels in ("whole", "list", "string") if "--labels" in outcome else ():
            click.echo(f"    --labels {labels}: {reading_of(path, Reading(labels=labels))}")


if __name__ == "__main__":
    main()
