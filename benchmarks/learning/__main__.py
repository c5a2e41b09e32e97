"""The figures of docs/benchmarks/learning.md. Times are CPU time."""

import contextlib
import io
import random
import tempfile
import time
from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean, mean, median

import click
import numpy as np
from aalpy.learning_algs import run_RPNI
from click.testing import CliRunner

from benchmarks.harness.tables import header, row
from benchmarks.learning import languages
from benchmarks.learning.languages import Pairs
from slrnn.cli import commands
from slrnn.stages.learning import fit
from synth.analysis.equivalence import distinguish
from synth.learn.machines import machine_from
from synth.learn.settings import Training
from synth.learn.table import Table
from synth.model.alphabet import Alphabet
from synth.model.machine import Machine
from synth.readers.strings import read_strings

LADDER = [round(4 * 2 ** (rung / 2)) for rung in range(21)]
"""The last rung is not tried: it stands for every count above the one before."""


def by_slrnn(pairs: Pairs, seed: int = 1, rules: Machine | None = None, effort: float = 1.0) -> Machine:
    return fit(languages.labelled(pairs), rules, Training(seed=seed, effort=effort)).machine


def by_rpni(pairs: Pairs) -> Machine:
    with contextlib.redirect_stdout(io.StringIO()):
        found = run_RPNI(pairs, "dfa", input_completeness="sink_state", print_info=False)
    inputs = Alphabet.named(symbol for string, _ in pairs for symbol in string)
    states = sorted(found.states, key=lambda state: state is not found.initial_state)
    number = {id(state): k for k, state in enumerate(states)}
    targets = [[number[id(state.transitions[symbol])] for symbol in inputs.word_of] for state in states]
    verdicts = [int(bool(state.is_accepting)) for state in states]
    return machine_from(Table(np.array(targets), np.array(verdicts)), inputs, "rpni", [])


LEARNERS: dict[str, Callable[[Pairs], Machine]] = {"slrnn": by_slrnn, "RPNI": by_rpni}


def timed(learner: Callable[[Pairs], Machine], pairs: Pairs) -> tuple[Machine, float]:
    began = time.process_time()
    return learner(pairs), time.process_time() - began


def accuracy(machine: Machine, pairs: Pairs) -> float:
    return mean(languages.accepts(machine, string) == label for string, label in pairs)


@click.group()
def main() -> None:
    """Measure `slrnn learn`."""


@main.command()
@click.option("--seeds", default=10)
@click.argument("options", nargs=-1)
def tomita(seeds: int, options: tuple[str, ...]) -> None:
    """`learn` on 1,000 strings, then `check`, in this process. OPTIONS, after `--`, go to `learn`."""

    def slrnn(*arguments: object) -> int:
        return CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False).exit_code

    header("language", "accepted strings", "exact", "median s", "longest s")
    with tempfile.TemporaryDirectory() as scratch:
        strings, out = Path(scratch, "strings.txt"), Path(scratch, "out")
        for target in map(languages.tomita, range(1, 8)):
            exact, seconds, accepted = 0, [], []
            for seed in range(1, seeds + 1):
                pairs = languages.sample(target, 1000, seed)
                strings.write_text("".join(f"{'-+'[label]} {' '.join(text)}\n" for text, label in pairs))
                began = time.process_time()
                status = slrnn("learn", strings, "--seed", seed, "--out", out, *options)
                seconds.append(time.process_time() - began)
                exact += status == 0 and slrnn("check", out / "network.json", target.name) == 0
                accepted.append(sum(label for _, label in pairs))
            spread = f"{min(accepted)}–{max(accepted)}"
            row(target.name, spread, f"{exact}/{seeds}", median(seconds), max(seconds))


@main.command()
@click.option("--seeds", default=3)
@click.option("--effort", default=0.05, help="Of every run, with rules and without.")
def rules(seeds: int, effort: float) -> None:
    """The strings that give exactly the machine, by bisection, with no rules and with half as rules."""

    def needed(target: Machine, given: Machine | None, seed: int) -> int:
        pairs = languages.sample(target, LADDER[-1], seed)

        def suffices(count: int) -> bool:
            return distinguish(by_slrnn(pairs[:count], seed, given, effort), target) is None

        return LADDER[bisect_left(LADDER[:-1], True, key=suffices)]

    header("machine", "no rules", "half as rules", "ratio")
    families = [[languages.tomita(number)] * seeds for number in range(1, 8)]
    for size in ((6, 2), (10, 2), (16, 2), (6, 4)):
        families.append([languages.random_acceptor(*size, seed) for seed in range(1, seeds + 1)])
    ratios = []
    for targets in families:
        trials = list(enumerate(targets, 1))
        without = [needed(target, None, seed) for seed, target in trials]
        helped = [needed(target, languages.half_of(target, seed), seed) for seed, target in trials]
        ratios.append(geometric_mean(without) / geometric_mean(helped))
        row(
            targets[0].name,
            *(", ".join(map(str, counts)) for counts in (without, helped)),
            f"{ratios[-1]:.1f}",
        )
    for title, part in (("Tomita", ratios[:7]), ("random", ratios[7:]), ("all", ratios)):
        row(f"geometric mean, {title}", "", "", geometric_mean(part))


@main.command()
@click.option("--seeds", default=1)
def rpni(seeds: int) -> None:
    """Beside AALpy's RPNI on the same samples; accuracy is on up to 2,000 other strings."""
    header("samples", *(f"{name} {what}" for name in LEARNERS for what in ("exact", "accuracy", "median s")))
    tomitas, others = [languages.tomita(number) for number in range(1, 8)], languages.others()
    # No machine fits wrong labels, so there the whole budget is spent; a tenth of it is enough.
    for title, targets, count, flipped in (
        ("Tomita, 1,000 strings", tomitas, 1000, 0),
        ("Tomita, 100 strings", tomitas, 100, 0),
        ("others, 1,000 strings", others, 1000, 0),
        ("Tomita 3 to 7, 1,000 strings, 20 labels wrong", tomitas[2:], 1000, 20),
    ):
        results: dict[str, list[tuple[bool, float, float]]] = {name: [] for name in LEARNERS}
        for target, seed in ((target, seed) for target in targets for seed in range(1, seeds + 1)):
            pairs = languages.sample(target, count + 2000, seed)
            wrong = random.Random(seed).sample(range(count), flipped)
            training = [(string, label ^ (k in wrong)) for k, (string, label) in enumerate(pairs[:count])]
            learners = LEARNERS | {"slrnn": partial(by_slrnn, effort=0.1 if flipped else 1.0)}
            for name, learner in learners.items():
                machine, seconds = timed(learner, training)
                exact, right = distinguish(machine, target) is None, accuracy(machine, pairs[count:])
                results[name].append((exact, right, seconds))
                if not exact:
                    click.echo(
                        f"{name} missed {target.name}, seed {seed}: {right:.1%}, {seconds:.1f} s", err=True
                    )
        cells = []
        for exacts, rights, times in (zip(*runs, strict=True) for runs in results.values()):
            cells += [f"{sum(exacts)}/{len(exacts)}", f"{mean(rights):.1%}", f"{median(times):.3f}"]
        row(title, *cells)


@main.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
def corpus(folder: Path) -> None:
    """Beside RPNI on each *_train.txt. Without a *_test.txt, a tenth of the strings is held out."""

    def pairs_in(path: Path) -> Pairs:
        return [(string, entry.label) for string, entry in read_strings(path).entries.items()]

    header("file", "strings", "learner", "states", "training", "test", "s")
    for path in sorted(folder.glob("*_train.txt")):
        training, partner = pairs_in(path), path.with_name(path.name.replace("_train", "_test"))
        random.Random(1).shuffle(training)
        test = pairs_in(partner) if partner.exists() else [training.pop() for _ in range(len(training) // 10)]
        for name, learner in LEARNERS.items():
            machine, seconds = timed(learner, training)
            scores = (f"{accuracy(machine, pairs):.1%}" if pairs else "" for pairs in (training, test))
            row(path.stem, f"{len(training):,}", name, len(machine.states), *scores, seconds)


if __name__ == "__main__":
    main()
