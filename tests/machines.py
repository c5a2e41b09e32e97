"""Random machines, tables and networks, one for each seed."""

import random
import tempfile
from pathlib import Path

from synth.model.alphabet import VERDICT, Alphabet
from synth.model.machine import Machine, Move
from synth.model.network import Latch, Network, Unit
from synth.model.words import ANY, Cube, Guard
from synth.readers import read


def any_machine(seed):
    """Small, and of any kind and shape."""
    rng = random.Random(seed)
    states = rng.randint(1, 7)
    if seed % 3:
        kind = rng.choice(["mealy", "moore", "acceptor"])
        return random_machine(seed, states, rng.randint(1, 5), kind, missing=rng.choice([0, 0.15]))
    return machine_of(random_table(seed, states, rng.randint(1, 4), rng.randint(1, 3)))


def machine_of(rows):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.kiss2")
        path.write_text(kiss2_text(rows))
        return read(path)


def random_machine(seed, states=6, symbols=3, kind="mealy", missing=0.0):
    """Over named symbols, with the share `missing` of its transitions left out."""
    rng = random.Random(seed)
    inputs = Alphabet.named(chr(ord("a") + k) for k in range(symbols))
    outputs = VERDICT if kind == "acceptor" else Alphabet.named("xyz")

    def output():
        return Cube.exact(rng.randrange(2 if kind == "acceptor" else 3), outputs.bits)

    moves = tuple(
        tuple(
            Move(Guard((inputs.cube(symbol),)), rng.randrange(states), output() if kind == "mealy" else ANY)
            for symbol in inputs.symbols
            if rng.random() >= missing
        )
        for _ in range(states)
    )
    return Machine(
        name=f"random{seed}",
        kind=kind,
        inputs=inputs,
        outputs=outputs,
        states=tuple(f"q{k}" for k in range(states)),
        start=0,
        moves=moves,
        state_outputs=() if kind == "mealy" else tuple(output() for _ in range(states)),
    )


def random_table(seed, states=6, inputs=4, outputs=3, missing=0.15):
    """KISS2 rows as (cube, state, next state, output): a decision tree a state, with open entries."""
    rng, rows = random.Random(seed), []

    def grow(cube, state, depth):
        free = [k for k, bit in enumerate(cube) if bit == "-"]
        if free and depth < 4 and (depth == 0 or rng.random() < 0.55):
            k = rng.choice(free)
            for level in "01":
                grow(cube[:k] + level + cube[k + 1 :], state, depth + 1)
        elif rng.random() >= missing or not rows:
            target = "*" if rng.random() < missing / 3 else f"q{rng.randrange(states)}"
            rows.append(
                (cube, f"q{state}", target, "".join(rng.choices("01-", [4, 4, 10 * missing], k=outputs)))
            )

    for state in range(states):
        grow("-" * inputs, state, 0)
    return rows


def kiss2_text(rows):
    return f".i {len(rows[0][0])}\n.o {len(rows[0][3])}\n" + "".join(" ".join(row) + "\n" for row in rows)


def random_network(seed, latches=3, hidden=3, inputs=3):
    """A Mealy network of any order and depth, with weights of both signs."""
    rng = random.Random(seed)
    names = [*(f"i{k}" for k in range(inputs)), *(f"s{k}" for k in range(latches))]
    units, gain = [], rng.choice([1, 1, 5])
    for name in [*(f"h{k}" for k in range(hidden)), *(f"y{k}" for k in range(latches)), "o0", "o1"]:
        products = [rng.sample(names, rng.choice([1, 1, 2, 3])) for _ in range(rng.randint(1, 6))]
        terms = [(gain * rng.randint(-5, 5), tuple(rng.choice(["", "!"]) + x for x in p)) for p in products]
        units.append(Unit(name, rng.randint(-3 * gain, 2 * gain), tuple(terms)))
        names.append(name)
    return Network(
        inputs=Alphabet(inputs),
        outputs=Alphabet(2),
        moore=False,
        latches=tuple(Latch(f"s{k}", rng.getrandbits(1), f"y{k}") for k in range(latches)),
        units=tuple(units),
        output_units=("o0", "o1"),
    )
