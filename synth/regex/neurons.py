"""An automaton as a second-order network with a latch for each state, and back."""

import numpy as np

from synth.errors import InputError
from synth.model.alphabet import Alphabet
from synth.model.network import Latch, Network, Unit, any_of, input_factors, split_factor
from synth.model.words import set_bits
from synth.model.wordsets import guard_for, of_mask
from synth.regex.automaton import Automaton


def network_of(
    automaton: Automaton, inputs: Alphabet, outputs: Alphabet, every_state: bool = False
) -> Network:
    """The decoder has a unit for each set of words that an arc reads; a term is one arc.

    A state that is always active gets no latch, unless `every_state` asks for one.
    """
    states = [s for s in range(len(automaton.arcs)) if every_state or not automaton.always_active(s)]
    latch = {state: (f"s{k}",) for k, state in enumerate(states)}
    arrivals = automaton.arrivals()
    sets = dict.fromkeys(words for state in states for words in arrivals[state].values())
    sets.pop(automaton.all_words, None)
    decoded = {words: (f"c{k}",) for k, words in enumerate(sets)}
    units = [decoder_unit(name, words, inputs.bits) for words, (name,) in decoded.items()]
    for k, state in enumerate(states):
        arcs = sorted(arrivals[state].items())
        units.append(
            any_of(f"y{k}", [latch.get(source, ()) + decoded.get(words, ()) for source, words in arcs])
        )
    raising: list[list[tuple[str, ...]]] = [[] for _ in range(outputs.bits)]
    for state, verdicts in enumerate(automaton.verdicts):
        for bit in set_bits(verdicts):
            raising[bit].append(latch.get(state, ()))
    verdict_units = [any_of(f"match{bit}", products) for bit, products in enumerate(raising)]
    return Network(
        inputs=inputs,
        outputs=outputs,
        moore=True,
        latches=tuple(
            Latch(f"s{k}", int(automaton.starts[state]), f"y{k}") for k, state in enumerate(states)
        ),
        units=(*units, *verdict_units),
        output_units=tuple(unit.name for unit in verdict_units),
    )


def decoder_unit(name: str, words: int, bits: int) -> Unit:
    guard = guard_for(of_mask(words, bits))
    return any_of(name, map(input_factors, guard.cubes), guard.negated)


def automaton_of(network: Network) -> Automaton:
    """State k is latch k, and one more state is always active. Raises InputError for any other shape."""
    automaton = Automaton(network.inputs.bits)
    state_of = {latch.name: automaton.add_state(bool(latch.init)) for latch in network.latches}
    always = automaton.add_state(start=True)
    automaton.add_arc(always, automaton.all_words, always)
    decoded, units = _decoded(network), {unit.name: unit for unit in network.units}

    def arcs(name: str) -> list[tuple[int, int]]:
        if name in decoded:
            return [(always, decoded[name])]
        found = []
        for weight, factors in units[name].terms:
            latches, words = [], automaton.all_words
            for text in factors:
                if text.removeprefix("!") in decoded:
                    words &= ~decoded[text[1:]] if text[0] == "!" else decoded[text]
                else:
                    latches.append(text)
            if not 0 < -units[name].bias <= weight or len(latches) > 1 or not state_of.keys() >= set(latches):
                raise InputError(f"unit {name} is not an OR of terms that each read at most one latch")
            found.append((state_of[latches[0]] if latches else always, words))
        return found

    for target, latch in enumerate(network.latches):
        for source, words in arcs(latch.next):
            automaton.add_arc(source, words, target)
    for bit, name in enumerate(network.output_units):
        for source, words in arcs(name):
            if words not in (0, automaton.all_words):
                raise InputError(f"output unit {name} reads the input")
            automaton.verdicts[source] |= bool(words) << bit
    return automaton


def _decoded(network: Network) -> dict[str, int]:
    """The words on which each input bit and each unit of the decoder is high."""
    words = np.arange(1 << network.inputs.bits)
    high = {name: words >> bit & 1 == 1 for bit, name in enumerate(network.input_names)}
    for name, bias, terms in network.units:
        if name in network.decoder:
            sums = np.full(len(words), bias, dtype=object)
            for weight, factors in terms:
                holds = np.ones(len(words), dtype=bool)
                for read, level in map(split_factor, factors):
                    holds &= high[read] == level
                sums[holds] += weight
            high[name] = sums >= 0
    return {name: int.from_bytes(np.packbits(on, bitorder="little"), "little") for name, on in high.items()}
