"""A circuit as a Network: each LUT is one threshold unit over a sum of products."""

from dataclasses import replace
from functools import cache

from synth.model.network import Latch, Mapping, Network, Unit, any_of, factor
from synth.model.words import Cube
from synth.model.wordsets import cover, of_mask
from synth.optimize.circuit import Circuit, Lut


@cache
def _cubes(truth: int, pins: int) -> tuple[Cube, ...]:
    return cover(of_mask(truth, pins))


def _unit(name: str, lut: Lut, signals: list[tuple[str, bool]], level: bool = True) -> Unit:
    """The unit that fires while the LUT gives `level`. `signals` are names, each with its polarity."""
    low, high = _cubes(lut.inverse().truth, len(lut.pins)), _cubes(lut.truth, len(lut.pins))
    if not level:
        low, high = high, low
    negated = len(low) < len(high)
    products = (
        tuple(factor(signals[lut.pins[k]][0], signals[lut.pins[k]][1] == high) for k, high in cube.literals())
        for cube in (low if negated else high)
    )
    return any_of(name, products, negated=negated)


def network_of(circuit: Circuit) -> Network:
    """Every latch starts low, as an FPGA's flip-flops do; one that should start high holds the complement."""
    machine = circuit.table.machine
    upright = [not code.high >> machine.start & 1 for code in circuit.codes]
    signals = [(f"i{bit}", True) for bit in range(machine.inputs.bits)]
    signals += [(f"s{k}", level) for k, level in enumerate(upright)]
    signals += [(f"h{k}", True) for k in range(len(circuit.inner))]
    inner = [_unit(f"h{k}", lut, signals) for k, lut in enumerate(circuit.inner)]
    loads = [_unit(f"d{k}", lut, signals, upright[k]) for k, lut in enumerate(circuit.loads)]
    outputs = [_unit(f"o{k}", lut, signals) for k, lut in enumerate(circuit.outputs)]

    advance, restart = _unit("advance", circuit.advance, signals), _unit("restart", circuit.restart, signals)
    holds = bool(loads) and (advance.bias, advance.terms) != (0, ())
    restarts = bool(loads) and (restart.bias, restart.terms) != (-1, ())
    control = [advance] * holds + [restart] * restarts
    loading = ("advance",) * holds + ("!restart",) * restarts
    nexts = [
        any_of(f"y{k}", [(*loading, load.name), *[("!advance", f"s{k}")] * holds])
        for k, load in enumerate(loads)
        if control
    ]
    network = Network(
        inputs=machine.inputs,
        outputs=machine.outputs,
        moore=machine.moore,
        latches=tuple(Latch(f"s{k}", 0, unit.name) for k, unit in enumerate(nexts or loads)),
        units=(*inner, *control, *loads, *nexts, *outputs),
        output_units=tuple(unit.name for unit in outputs),
    ).pruned()
    luts = {unit.name for unit in (*inner, *control, *outputs)}
    luts.update(unit.name for unit in loads if not circuit.has_room_for_enable)
    mapping = Mapping(
        kept=tuple(unit.name for unit in network.units if unit.name in luts),
        loads=tuple(unit.name for unit in loads),
        advance="advance" if holds else None,
        restart="restart" if restarts else None,
    )
    return replace(network, mapping=mapping)
