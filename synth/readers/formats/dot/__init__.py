"""DOT diagrams as AALpy, AutomataLib, the Automata Wiki, FlexFringe and people write them."""

import re
from functools import cache, partial
from pathlib import Path

from synth.errors import InputError
from synth.files import read_text
from synth.model.machine import Kind, Machine
from synth.model.nfa import Nfa
from synth.readers import Reading
from synth.readers.assembly.diagram import Diagram, Edge, Locate, with_otherwise
from synth.readers.assembly.exported import with_bits
from synth.readers.assembly.shorthand import looks_like_cubes, looks_like_list
from synth.readers.formats.dot.drawing import Drawing, drawing_of
from synth.readers.formats.dot.graphviz import parse
from synth.readers.formats.dot.labels import EMPTY_MOVES, EVERY, OTHERWISE, meanings_of, shows_output
from synth.readers.formats.dot.states import flexfringe_verdicts, outputs_of, shows_state_output
from synth.readers.formats.dot.text import decoded, lines_of

__all__ = ["EMPTY_MOVES", "read"]

KINDS: tuple[Kind, ...] = ("acceptor", "mealy", "moore")


def read(path: Path, reading: Reading) -> Machine | Nfa:
    text = read_text(path)
    graph = parse(text, path)
    locate = partial(_line_of, text)
    drawing = drawing_of(graph, path, locate, start=reading.start)
    verdicts = flexfringe_verdicts(drawing.nodes, path)
    kind = reading.kind or ("acceptor" if verdicts else _kind(drawing, graph.attributes.get("kind"), path))
    diagram = Diagram(
        path=path,
        kind=kind,
        states=list(drawing.nodes),
        starts=drawing.starts,
        edges=_edges(drawing, kind, reading.labels, path, locate, flexfringe=bool(verdicts)),
        accepting={name for name, accepts in verdicts.items() if accepts} if verdicts else drawing.accepting,
        state_outputs=outputs_of(drawing.nodes, path) if kind == "moore" else {},
        locate=locate,
    )
    over_bits = "input_bits" in graph.attributes
    if reading.labels == "list" and not over_bits:
        diagram.edges = with_otherwise(diagram, otherwise=OTHERWISE, every=EVERY)
    # A file that states its kind was written for slrnn, and means its symbols as they stand.
    if reading.labels in (None, "list") and "kind" not in graph.attributes and not over_bits:
        exact = {decoded(edge["input"]) for _, _, edge in drawing.edges if "input" in edge}
        _refuse_shorthand(diagram, exact, listed=reading.labels == "list")
    return with_bits(diagram.build(reading), graph.attributes, path)


def _kind(drawing: Drawing, stated: str | None, path: Path) -> Kind:
    if stated is not None:
        for kind in KINDS:
            if stated.lower() == kind:
                return kind
        raise InputError(f"kind={stated} is none of {', '.join(KINDS)}; correct it, or use --kind", path)
    nodes = drawing.nodes.values()
    labels = {edge.get("label", "") for _, _, edge in drawing.edges}
    with_output = sum(map(shows_output, labels))
    signs: dict[Kind, bool] = {
        "acceptor": bool(drawing.accepting),
        "mealy": 2 * with_output > len(labels),
        "moore": all(map(shows_state_output, nodes)),
    }
    if signs["moore"] and any(node.get("shape") == "record" for node in nodes):
        signs["acceptor"] = False  # The fields of a record are there to be read.
    found = [kind for kind in KINDS if signs[kind]]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"this could be read as {' or as '.join(found)}; say which with --kind", path)
    if with_output:
        return "mealy"
    # Two states never share a name, so labels that repeat are outputs.
    shown = [node.get("label", "").strip() for node in nodes]
    if all(shown) and len(set(shown)) < len(shown):
        return "moore"
    raise InputError(
        "no state is accepting, and the labels do not all show an output; use --kind moore if the states' "
        "labels hold their outputs, or --kind acceptor if it accepts nothing",
        path,
    )


def _edges(
    drawing: Drawing, kind: Kind, labels: str | None, path: Path, locate: Locate, *, flexfringe: bool
) -> list[Edge]:
    meanings = cache(partial(meanings_of, kind=kind, labels=labels))
    edges = []
    for source, target, attributes in drawing.edges:
        label = attributes.get("label", "")
        if "input" in attributes:
            output = decoded(attributes.get("output", ""))
            edges.append(Edge(source, (decoded(attributes["input"]),), target, output))
            continue
        try:
            # FlexFringe writes counts after the symbol.
            found = meanings(" ".join(lines_of(label)).partition(" ")[0] if flexfringe else label)
        except InputError as error:
            raise InputError(error.cause, path, locate(Edge(source, (label,), target))) from None
        edges += [Edge(source, symbols, target, output) for symbols, output in found]
    return edges


def _refuse_shorthand(diagram: Diagram, exact: set[str], *, listed: bool) -> None:
    """Taken for one symbol each, `a|b`, `else` or `1-` would silently give another machine."""
    symbols = {symbol for string in {edge.symbols for edge in diagram.edges} for symbol in string}

    def refusal(symbol: str, doubt: str) -> InputError:
        line = diagram.locate(next(edge for edge in diagram.edges if symbol in edge.symbols))
        return InputError(f"the label {symbol!r} {doubt}", diagram.path, line)

    cube = looks_like_cubes(symbols - exact)
    if cube and not (listed and len(cube) == 1):
        doubt = "may be bits with a don't-care; if so, write each don't-care as - and add "
        raise refusal(cube, f"{doubt}`input_bits={len(cube)}` to the graph, or else say --labels whole")
    for symbol in () if listed else sorted(symbols - exact):
        if symbol in (*OTHERWISE, *EVERY) or looks_like_list(symbol, symbols):
            raise refusal(symbol, "may stand for several symbols; say --labels list or --labels whole")


def _line_of(text: str, edge: Edge) -> int | None:
    """Graphviz keeps no line numbers, so look for the last line that seems to hold the edge."""
    source, target = (re.escape(name) for name in (edge.source, edge.target))
    ends = re.compile(rf'(?<![\w.]){source}"?(?::\w+){{0,2}}\s*+->\s*+"?{target}(?![\w.])')
    parts = [*edge.symbols, edge.output or ""]
    lines = enumerate(text.split("\n"), 1)
    scores = [
        (sum(part in line for part in parts), number)
        for number, line in lines
        if edge.target in line and ends.search(line)
    ]
    return max(scores)[1] if scores else None
