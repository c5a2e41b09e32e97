"""A solution as the page's scripts read it. Words are decimal strings, since they may pass 53 bits."""

from dataclasses import replace
from typing import Any

from slrnn.report.diagram import diagram
from slrnn.report.examples import examples
from slrnn.report.margins import margins
from synth.analysis.extract import machine_of
from synth.analysis.verify import verify
from synth.errors import InputError
from synth.model.alphabet import Alphabet, gives_verdicts
from synth.model.machine import Machine
from synth.model.network import Network, split_factor
from synth.model.nfa import Nfa
from synth.model.patterns import Patterns, shown
from synth.model.solution import Solution

MAX_WEIGHTS = 250_000
MAX_MOVES = 250_000
MAX_EXTRACTED_STATES = 500


def obstacle(solution: Solution) -> str | None:
    """Why the page cannot hold the solution, if it cannot."""
    source = solution.source
    weights = sum(len(unit.terms) for unit in solution.network.units)
    moves = len(source.arcs) if isinstance(source, Nfa) else 0
    moves += sum(map(len, source.moves)) if isinstance(source, Machine) else 0
    for count, limit, noun in ((weights, MAX_WEIGHTS, "weights"), (moves, MAX_MOVES, "transitions")):
        if count > limit:
            return f"This design has {count:,} {noun}, and the page draws and steps at most {limit:,}."
    return None


def content(solution: Solution) -> dict[str, Any]:
    extracted = solution.source is None
    solution = _with_own_machine(solution) if extracted else solution
    network, source = solution.network, solution.source
    found: dict[str, Any] = {
        "inputs": _alphabet(network.inputs),
        "outputs": _alphabet(network.outputs),
        "verdicts": gives_verdicts(network),
        "network": _network(network),
        "epsilon": _integer(solution.epsilon),
        "examples": [list(map(str, words)) for words in examples(solution)],
    }
    exact, levels = margins(solution)
    found["margins"] = {"exact": exact, "levels": [list(map(_integer, sums)) for sums in levels]}
    if isinstance(source, Patterns):
        found["patterns"] = [shown(pattern, 200) for pattern in source.patterns]
    elif source is not None:
        found["diagram"] = diagram(source) | {"extracted": extracted}
    return found


def _with_own_machine(solution: Solution) -> Solution:
    """A network with no source is shown with the machine that it runs, if that is small."""
    network = solution.network
    if network.inputs.is_bytes:
        return solution
    try:
        machine = machine_of(network, solution.name, MAX_EXTRACTED_STATES)
    except InputError:
        return solution
    return replace(solution, source=machine, codes=verify(network, machine).codes)


def _integer(number: int) -> int | str:
    return number if number.bit_length() <= 53 else str(number)


def _alphabet(alphabet: Alphabet) -> dict[str, Any]:
    return {
        "bits": alphabet.bits,
        "bytes": alphabet.is_bytes,
        "separator": alphabet.separator,
        "bitNames": alphabet.bit_names,
        "symbols": alphabet.symbols and [[symbol, str(word)] for symbol, word in alphabet.word_of.items()],
    }


def _network(network: Network) -> dict[str, Any]:
    """Signals are numbered: input bits, then latches, then units. A factor is 2 × signal + complemented."""
    names = [*network.input_names, *(part.name for part in network.latches + network.units)]
    signal = {name: k for k, name in enumerate(names)}
    products: dict[tuple[str, ...], int] = {}
    units = [
        {
            "bias": _integer(unit.bias),
            "weights": [_integer(weight) for weight, _ in unit.terms],
            "products": [products.setdefault(factors, len(products)) for _, factors in unit.terms],
            "decoder": unit.name in network.decoder,
        }
        for unit in network.units
    ]
    return {
        "names": names,
        "moore": network.moore,
        "latches": [[latch.init, signal[latch.next]] for latch in network.latches],
        "products": [
            [2 * signal[name] + (not level) for name, level in map(split_factor, factors)]
            for factors in products
        ],
        "units": units,
        "outputs": [signal[name] for name in network.output_units],
    }
