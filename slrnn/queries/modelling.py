"""From a machine and a Design to the model whose systems `explain` shows."""

from pathlib import Path

from slrnn.queries.strings import result
from slrnn.stages.searches import state_codes
from synth.algebra.activations import Activation, HardLimiter, Sigmoid, SigmoidBase3, Stairs
from synth.algebra.design import Design
from synth.algebra.model import Code, Model, binary_code
from synth.algebra.table import Table, table_of
from synth.analysis.complete import complete
from synth.analysis.minimise import minimise
from synth.errors import InputError
from synth.model.machine import Machine
from synth.model.words import Cube, bits_for
from synth.model.wordsets import lowest_word
from synth.readers import codes as code_files

MAX_POWERS = 64


def model_of(machine: Machine, design: Design) -> tuple[Machine, Model]:
    """The machine as the model sees it, recoded, completed and perhaps minimised; and the model."""
    given = _given_codes(design)
    machine = complete(_with_listed_inputs(given, machine).recode(machine))
    if not design.keep_states and given.states is None:
        machine = minimise(machine)
    table = table_of(machine, each_word=design.inputs == "binary")
    if design.states == "split":
        table = table.split()
    if design.order == "powers":
        inputs, states = _numbered(table)
    else:
        inputs, states = (codes(machine, table, design, given) for codes in (_input_codes, _state_codes))
    words = {*(word for row in table.outputs for word in row), *(table.state_outputs or ())}
    return machine, Model(
        table=table,
        inputs=inputs,
        states=[code + (0,) * design.spare for code in states],
        local=design.order != "powers" and all(sum(code) == 1 for code in (*inputs, *states)),
        split=design.states == "split",
        order=design.order,
        activation=_activation(design, len(states)),
        outputs=design.outputs,
        output_bits=machine.outputs.bits,
        output_names={w: " ".join(result(machine, [Cube.exact(w, machine.outputs.bits)])) for w in words},
    )


def _given_codes(design: Design) -> code_files.Encoding:
    given = code_files.Encoding() if design.codes is None else code_files.read_codes(Path(design.codes))
    for name in ("inputs", "states"):
        if getattr(given, name) and getattr(design, name):
            raise InputError(f"[{name}] and --{name} both give those codes; drop one", design.codes)
    return given


def _with_listed_inputs(given: code_files.Encoding, machine: Machine) -> code_files.Encoding:
    """Listing the symbols' words as codes keeps completion from adding a state for the other words."""
    if given.inputs is not None or machine.inputs.symbols is None:
        return given
    return given._replace(inputs=code_files.Table("inputs", machine.inputs.bits, machine.inputs.word_of))


def _numbered(table: Table) -> tuple[list[Code], list[Code]]:
    """Eq. 14's codes: one input that is never 0, and one neuron with a level for each state."""
    if (transitions := len(table.transitions())) > MAX_POWERS:
        raise InputError(f"--order powers takes at most {MAX_POWERS} transitions, not {transitions}")
    return [(a + 1,) for a in range(len(table.symbols))], [(q,) for q in range(len(table.states))]


def _one_hot(count: int) -> list[Code]:
    return [(0,) * k + (1,) + (0,) * (count - k - 1) for k in range(count)]


def _input_codes(machine: Machine, table: Table, design: Design, given: code_files.Encoding) -> list[Code]:
    if given.inputs is None and design.inputs != "binary":
        return _one_hot(len(table.symbols))
    if design.states == "split":
        raise InputError("--states split is Theorem 2's encoding, which needs one-hot inputs")
    return [binary_code(lowest_word(words), machine.inputs.bits) for words in table.words]


def _state_codes(machine: Machine, table: Table, design: Design, given: code_files.Encoding) -> list[Code]:
    count = len(table.states)
    if given.states is not None:
        codes, bits = state_codes(machine, given.states)
        return [binary_code(codes[state], bits) for state in table.origins]
    if design.states == "binary":
        return [binary_code(state, bits_for(count)) for state in range(count)]
    return _one_hot(count)


def _activation(design: Design, states: int) -> Activation:
    if design.activation == "sigmoid":
        return Sigmoid()
    if design.activation == "gs3":
        return SigmoidBase3()
    if design.order == "powers":
        return Stairs(max(2, states))
    return Stairs(2) if design.activation == "stairs" else HardLimiter(design.epsilon or 0)
