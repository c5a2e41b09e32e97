"""The options that lead to a searched network: --network first, smallest and layered, --codes, --inputs."""

from itertools import count

from slrnn.options import Options
from synth.allocation import bulk_allocation
from synth.errors import InputError
from synth.model.machine import Machine
from synth.model.solution import Construction
from synth.model.words import bits_for
from synth.readers.codes import Encoding, Table, read_codes


def _encoding_of(machine: Machine, options: Options) -> Encoding:
    encoding = Encoding() if options.codes is None else read_codes(options.codes)
    if options.inputs == "binary":
        return encoding
    if encoding.inputs is not None:
        raise InputError("[inputs] and --inputs onehot both give the input codes; drop one", options.codes)
    if machine.inputs.symbols is None:
        raise InputError("--inputs onehot needs named symbols, and this machine's inputs are bits")
    return encoding._replace(inputs=Table.one_hot(machine.inputs.symbols))


def recode(machine: Machine, options: Options) -> Machine:
    """The machine as read, under the user's input and output codes."""
    return _encoding_of(machine, options).recode(machine)


def fixes_states(options: Options) -> bool:
    return options.codes is not None and read_codes(options.codes).states is not None


def construct(machine: Machine, options: Options) -> Construction:
    """A network for the completed machine that tolerates `options.wanted_epsilon`."""
    # Each search imports its own solver, and `first` needs none.
    table = None if options.codes is None else read_codes(options.codes).states
    if table is not None or options.network == "layered":
        built = _for_codes(machine, table, options)
    elif options.network == "smallest":
        from synth.search.smallest import claims, smallest

        result = smallest(machine, options.effort, options.seed)
        built = Construction("smallest", result.network, claims(result))
    else:
        from synth.search.first import first

        with bulk_allocation():
            built = Construction("first", first(machine, options.effort, options.seed))
    with bulk_allocation():
        return built._replace(network=built.network.scaled(options.wanted_epsilon))


def state_codes(machine: Machine, table: Table | None) -> tuple[dict[int, int], int]:
    """Each reachable state's code, and their width. With no table, states count up from the start.

    A sink that the table does not name takes the least free code, on one more bit if need be.
    """
    reachable = list(machine.routes())
    if table is None:
        return {state: k for k, state in enumerate(reachable)}, bits_for(len(reachable))
    table.require([machine.states[state] for state in reachable if state != machine.sink], machine.states)
    taken = set(table.words.values())
    spare = next(word for word in count() if word not in taken)
    codes = {state: table.words.get(machine.states[state], spare) for state in reachable}
    return codes, max(table.bits, max(codes.values()).bit_length())


def _for_codes(machine: Machine, table: Table | None, options: Options) -> Construction:
    if options.network not in ("auto", "first", "layered"):
        raise InputError(
            f"--network {options.network} chooses its own state codes; drop it, or the table [states]",
            options.codes,
        )
    from synth.search.coded import coded

    codes, bits = state_codes(machine, table)
    layered = options.network == "layered"
    network = coded(machine, codes, bits, layered=layered, effort=options.effort, seed=options.seed)
    notes = []
    if table is not None and machine.sink in codes and machine.states[machine.sink] not in table.words:
        notes.append(
            f"Inputs with no transition lead to the added state {machine.states[machine.sink]!r}, "
            f"which took the code {codes[machine.sink]:0{bits}b}; name it under [states] to choose another."
        )
    if layered:
        hidden = len(network.units) - bits - machine.outputs.bits
        notes.append(f"Hidden units: {hidden}." if hidden else "These codes need no hidden layer.")
    return Construction("layered" if layered else "hyperplanes", network, tuple(notes))
