"""The facts about a solution that `report.json` records, and their short form for the terminal."""

import textwrap
from pathlib import Path
from typing import Any

from synth.analysis.strings import string_off_the_table
from synth.model.machine import Machine
from synth.model.solution import Codes, Solution, describe
from synth.phrases import counted, first_few

LABEL_WIDTH = 11

Rows = list[tuple[str, str]]


def facts(solution: Solution) -> dict[str, Any]:
    network, source = solution.network, solution.source
    found: dict[str, Any] = {
        "name": solution.name,
        "source": describe(source),
        "construction": solution.construction,
        "neurons": len(network.units),
        "decoder_neurons": len(network.decoder),
        "latches": len(network.latches),
        "weights": sum(len(unit.terms) for unit in network.units),
        "largest_weight": max((abs(weight) for unit in network.units for weight, _ in unit.terms), default=0),
        "order": network.order,
        "single_layer": network.single_layer,
        "epsilon": solution.epsilon,
    }
    notes = list(solution.notes)
    if source is None:
        notes.append("The file names no source, so the core is checked against the network alone.")
    if isinstance(source, Machine):
        found["states"] = source.own_states
        notes += _state_notes(source, solution.codes)
        if (words := string_off_the_table(source)) is not None:
            found["leaves_the_table"] = text = source.inputs.show_string(words)
            notes.append(
                "The checks and the proof cover specified inputs only. "
                f'The string "{text}" leaves the table; --open hold specifies every input.'
            )
    return found | {"notes": notes}


def _state_notes(machine: Machine, codes: Codes) -> list[str]:
    notes, sink = [], machine.sink
    if unreachable := [name for k, name in enumerate(machine.states) if not codes[k] and k != sink]:
        names = first_few(map(repr, unreachable), 5)
        notes.append(f"No string reaches {counted(len(unreachable), 'state')}: {names}.")
    if sink is not None and codes[sink]:
        lasting = machine.outputs.show(machine.output(sink, machine.moves[sink][0]))
        ending = "rejects" if machine.kind == "acceptor" else f"gives the output {lasting} until reset"
        notes.append(f"A missing transition, or an input word that names no symbol, {ending}.")
    return notes


def summary(report: dict[str, Any], folder: Path) -> str:
    size = f"{counted(report['neurons'], 'neuron')}, {counted(report['latches'], 'latch', 'es')}"
    shape = f"order {report['order']}, {'single-layer' if report['single_layer'] else 'layered'}"
    rows = [
        ("machine", f"{report['name']}, {report['source']}"),
        ("network", f"{report['construction']}: {size}, {shape}, tolerates ε = {report['epsilon']}"),
    ]
    if learning := report.get("learning"):
        labels = [label for label in ("trained", "training", "test", "rules") if label in learning]
        rows += [(label, learning[label]["summary"]) for label in labels]
        rows += [("caution", text) for text in learning["cautions"]]
    if core := report.get("core"):
        rate = f"{counted(core['stride'], 'byte')} a clock, " * (core["kind"] == "stream")
        form = f"{report['neuron_form']} neurons, latency {core['latency']}"
        rows.append(("core", f"{core['name']}: {core['kind']} core, {rate}{form}"))
    return laid_out(rows, report, folder)


def laid_out(opening: Rows, report: dict[str, Any], folder: Path) -> str:
    """The opening rows, then the report's evidence, board, notes and files."""
    simulation = report.get("simulation", {})
    evidence = {"proof": report.get("proof"), "simulation": simulation, "c3b": simulation.get("c3b")}
    rows = opening + [(label, entry["summary"]) for label, entry in evidence.items() if entry]
    if board := report.get("board"):
        share = f" ({board['core_cells']:,} in the core)" if board.get("core_cells") else ""
        rams = f", {counted(board['rams'], 'block RAM')}" * bool(board["rams"])
        size = f"{board['cells']:,} of {board['available_cells']:,} cells{share}{rams}"
        speed = f"good for {board['mhz']:.1f} MHz, clocked at {board['clock_mhz']:g} MHz"
        rows.append(("board", f"{board['board']}: {size}, {speed}"))
    rows += [("note", note) for note in report["notes"]]
    cached = " (from the cache)" * report.get("cached", False)
    rows.append(("files", f"{folder}: {', '.join(report['files'])}{cached}"))
    wrapper = textwrap.TextWrapper(110 - LABEL_WIDTH, break_long_words=False, break_on_hyphens=False)
    return "\n".join(
        f"{label:{LABEL_WIDTH}}" + ("\n" + " " * LABEL_WIDTH).join(wrapper.wrap(text)) for label, text in rows
    )
