"""From a MACHINE to checked weights for one engine."""

import random
from contextlib import suppress
from dataclasses import dataclass, replace

from boards.engine import driver as engine_driver
from boards.link.driver import Driver
from slrnn.options import CORE, NETWORK, Options
from slrnn.progress import step
from slrnn.queries import strings
from slrnn.stages.sources import Spec, load, reference_of
from synth.analysis.certify import certify
from synth.analysis.minimise import minimise
from synth.construct.minsky import minsky, split_states
from synth.engine.automata import first_order
from synth.engine.dominance import thinned
from synth.engine.shape import Shape
from synth.engine.weights import DoesNotFit, Needs, Weights, obstacle, weights_of
from synth.errors import CheckFailed
from synth.model.machine import Machine
from synth.model.nfa import Nfa
from synth.model.patterns import Patterns
from synth.model.solution import Construction, Solution, Source
from synth.regex.automaton import of_nfa
from synth.regex.positions import of_patterns
from synth.regex.reduce import reduced
from synth.regex.samples import sample_strings
from synth.search.first import first

SAMPLES = 400


@dataclass(frozen=True)
class Fitted:
    """The network in `solution` is the one that `weights` hold."""

    solution: Solution
    weights: Weights

    @property
    def summary(self) -> str:
        needs, shape = self.weights.needs, self.weights.shape
        neurons = f"{needs.neurons} of {shape.neurons} neurons"
        bits = f"{needs.weight_bits} of {shape.weight_bits} weight bits"
        return " ".join([f"Loaded {self.solution.name}: {neurons}, {bits}.", *self.solution.notes])

    def send(self, driver: Driver) -> None:
        engine_driver.send(driver, self.weights, engine_driver.answers_for(self.solution.network))


def fit(spec: Spec, shape: Shape, options: Options | None = None) -> Fitted:
    """Raises DoesNotFit with what the machine needs and what the engine has."""
    options = options or Options()
    options.refuse(NETWORK + CORE, "a load; solve the machine with it, and load its network.json")
    with step("Reading"):
        loaded = load(spec, options)
    if not isinstance(loaded, Machine):
        options.refuse(["open"], "anything but a deterministic machine")
    with step("Fitting the machine to the engine"):
        if isinstance(loaded, Solution):
            return _saved(loaded, shape)
        return _solved(reference_of(loaded, options) if isinstance(loaded, Machine) else loaded, shape)


def _saved(saved: Solution, shape: Shape) -> Fitted:
    network = saved.network.pruned()
    try:
        if reason := obstacle(network):
            raise DoesNotFit(
                f"{saved.name} does not fit: {reason}, and the engine is of first order and has one layer"
            )
        fitted = _checked(saved.name, saved.source, Construction(saved.construction, network), shape)
        note = "The network keeps its weights."
    except DoesNotFit:
        if saved.source is None:
            raise
        fitted = _solved(saved.source, shape)
        note = f"Its source was solved afresh, since {reason or 'its own weights do not fit'}."
    return replace(fitted, solution=replace(fitted.solution, name=saved.name, notes=(note,)))


def _solved(source: Source, shape: Shape) -> Fitted:
    _refuse_if_hopeless(source, 0, shape)
    if not isinstance(source, Machine):
        return _checked(source.name, source, _for_matcher(source, shape), shape)
    machine = minimise(source)
    _refuse_if_hopeless(source, len(machine.states), shape)
    try:
        return _checked(source.name, source, Construction("first", first(machine)), shape)
    except DoesNotFit:
        # Minsky's network has more neurons, but its weights are the smallest there are.
        if len(split_states(machine)) <= shape.neurons:
            with suppress(DoesNotFit):
                return _checked(source.name, source, Construction("minsky", minsky(machine)), shape)
        raise


def _refuse_if_hopeless(source: Source, states: int, shape: Shape) -> None:
    """Every construction here spends a neuron on each state but one."""
    needs = Needs(neurons=states - 1, input_bits=source.inputs.bits, output_bits=source.outputs.bits)
    if needs.hopeless:
        needs.check(shape, source.name, at_least=True)


def _for_matcher(source: Nfa | Patterns, shape: Shape) -> Construction:
    automaton = thinned(reduced(of_patterns(source) if isinstance(source, Patterns) else of_nfa(source)))
    _refuse_if_hopeless(source, len(automaton.arcs), shape)
    return Construction("nfa", first_order(automaton, source.inputs, source.outputs, shape.weight_range[1]))


def _checked(name: str, source: Source | None, construction: Construction, shape: Shape) -> Fitted:
    network = construction.network
    weights = weights_of(network, shape, name)
    if isinstance(source, Machine):
        return Fitted(certify(construction, source), weights)
    if source is not None:
        _check_samples(source, weights)
    return Fitted(
        Solution(name=name, network=network, source=source, construction=construction.name), weights
    )


def _check_samples(source: Nfa | Patterns, weights: Weights) -> None:
    """A matcher's latch contents are too many to visit them all."""
    samples = sample_strings(source, SAMPLES, random.Random(1))
    # A Moore network shows a string's verdict on the step that follows it.
    for words, verdict in zip(samples, weights.last_outputs([[*words, 0] for words in samples]), strict=True):
        if not strings.answers(source, words)[-1].holds(verdict):
            raise CheckFailed(f'the network differs from its source on "{source.inputs.show_string(words)}"')
