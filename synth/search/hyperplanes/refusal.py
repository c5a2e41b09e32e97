"""Why no hyperplane gives a neuron under the user's codes, in the machine's own terms."""

from collections.abc import Sequence

from synth.errors import CheckFailed
from synth.model.machine import Machine
from synth.search.hyperplanes.cases import Case, Signals
from synth.search.hyperplanes.separation import Farkas, Witness


def refusal(
    machine: Machine, role: str, unit: str, farkas: Farkas, cases: Sequence[Case], signals: Signals
) -> CheckFailed:
    """`role` says what the neuron `unit` computes. The certificate's cubes are those of `cases`."""
    parts = signals.parts()

    def line(witness: Witness) -> str:
        case = cases[witness.cube]
        what = machine.states[case.state]
        if signals.inputs:
            word = witness.point & ((1 << signals.inputs) - 1)
            target = "open" if case.target is None else machine.states[case.target]
            what = f"δ({machine.inputs.show(word)}, {what}) = {target}"
        digits = " ".join("".join(str(witness.point >> k & 1) for k in bits) for bits in parts.values())
        return f"  {witness.times} × {digits}   {what}"

    def total(bit: int) -> str:
        return str(sum(times * (point >> bit & 1) for times, _, point in farkas.high))

    totals = " | ".join(" ".join(map(total, bits)) for bits in parts.values())
    kinds, points = ", ".join(parts), sum(witness.times for witness in farkas.high)
    lines = [
        f"no hyperplane gives {role} under these codes.",
        f"Farkas certificate, checked exactly, on the points ({kinds}). Neuron {unit} must fire on",
        *map(line, farkas.high),
        "and must not fire on",
        *map(line, farkas.low),
        f"Both sides count {points} points and add up to ({totals}), so any weights give them",
        "the same total; but one total must be at least 0 and the other below 0.",
        "Change one of these codes, or add a hidden layer with --network layered.",
    ]
    return CheckFailed("\n".join(lines))
