"""Telling a machine's states and transitions from what else is drawn: start arrows, remarks and legends."""

import re
from pathlib import Path
from typing import NamedTuple

from synth.errors import InputError
from synth.readers.assembly.diagram import Edge, Locate
from synth.readers.formats.dot.graphviz import Arrow, Attributes, Graph

_START_WORD = re.compile(r"(|i|_*(start|init|initial|begin|entry|reset|rst)[_0-9]*)", re.IGNORECASE)
_BARE_SHAPES = ("none", "point", "plaintext", "plain", "note")


class Drawing(NamedTuple):
    """Each edge points the way that it is drawn, and has its text under `label`."""

    nodes: dict[str, Attributes]
    edges: list[Arrow]
    starts: list[str]
    accepting: set[str]


def drawing_of(graph: Graph, path: Path, locate: Locate, *, start: str | None) -> Drawing:
    def refusal(cause: str, arrow: Arrow) -> InputError:
        return InputError(cause, path, locate(Edge(arrow[0], (), arrow[1])))

    nodes, arrows = _as_drawn(graph)
    entered, left = {target for _, target, _ in arrows}, {source for source, _, _ in arrows}
    marks = _marks({name: nodes[name] for name in nodes.keys() - entered - {start}}, arrows)
    accepting = {name for name, node in nodes.items() if _is_doubled(node)} - marks
    # With no double circles, an unlabelled arrow into nothing marks an accepting state.
    exits = set() if accepting else {name for name in entered - left if _is_blank(nodes[name])}
    exits -= {t for source, t, edge in arrows if t in exits and (_text(edge) or source in marks)}
    accepting.update(source for source, target, _ in arrows if target in exits)

    edges = [arrow for arrow in arrows if arrow[0] not in marks and arrow[1] not in exits]
    if not edges:
        raise InputError("the graph has no transitions", path, 1)
    for arrow in edges:
        if not arrow[2]["label"] and _is_line(arrow[2]):
            cause = f"the line from {arrow[0]!r} to {arrow[1]!r} has no arrowhead and no label"
            raise refusal(f"{cause}; label it, or hide it with style=invis", arrow)

    pointing = [arrow for arrow in arrows if arrow[0] in marks and not _is_line(arrow[2])]
    flagged = [name for name, node in nodes.items() if node.get("initial", "").lower() == "true"]
    starts = list(dict.fromkeys([target for _, target, _ in pointing] + flagged))
    if start is None and not starts:
        cause = "no start state; add an edge such as `__start0 -> s0`, or name it with --start STATE"
        raise refusal(cause, edges[0])
    for arrow in pointing if start is None and len(starts) > 1 else ():
        if not _marks_only_starts(arrow[0], nodes[arrow[0]]):
            cause = (
                f"the arrow from {arrow[0]!r} may mark a start or be a remark; name the start with --start"
            )
            raise refusal(f"{cause}, or give each start's dummy node shape=point", arrow)

    # A node that no arrow touches is a caption, unless it is shaped like the states.
    used = ((entered | left) - marks - exits).union(flagged, accepting)
    shapes = {nodes[name].get("shape") for name in used}
    dummies = marks | exits
    states = {
        name: node
        for name, node in nodes.items()
        if name in used or name == start or (node.get("shape") in shapes and name not in dummies)
    }
    return Drawing(states, edges, starts, accepting)


def _as_drawn(graph: Graph) -> tuple[dict[str, Attributes], list[Arrow]]:
    """Without invisible edges, and without a legend that nothing joins to the rest."""
    arrows = [arrow for edge in graph.edges for arrow in _arrows(edge)]
    legend = set(graph.legend)
    joined = legend and any((source in legend) != (target in legend) for source, target, _ in arrows)
    if joined or not legend or all(source in legend for source, _, _ in arrows):
        return graph.nodes, arrows
    nodes = {name: node for name, node in graph.nodes.items() if name not in legend}
    return nodes, [arrow for arrow in arrows if arrow[0] not in legend]


def _arrows(arrow: Arrow) -> tuple[Arrow, ...]:
    source, target, edge = arrow
    if len(edge) == 1 and "label" in edge:
        return (arrow,)
    if "invis" in edge.get("style", "").lower():
        return ()
    labels = (edge.get(key) for key in ("label", "xlabel", "taillabel", "headlabel"))
    edge = edge | {"label": next(filter(None, labels), "")}
    forth, back = (source, target, edge), (target, source, edge)
    return {"back": (back,), "both": (forth, back)}.get(edge.get("dir", "").lower(), (forth,))


def _marks(unentered: dict[str, Attributes], arrows: list[Arrow]) -> set[str]:
    """The dummy nodes and remarks, among the nodes that no arrow enters."""
    marks = {name for name, node in unentered.items() if _may_be_mark(name, node)}
    for source, _, edge in arrows:
        text = _text(edge) if source in marks else ""
        if text and not (_is_blank(unentered[source]) and _START_WORD.fullmatch(text)):
            marks.remove(source)
    return marks | {name for name in unentered if name.startswith("__start")}


def _text(edge: Attributes) -> str:
    return edge.get("input") or edge["label"].strip()


def _is_line(edge: Attributes) -> bool:
    return "none" in (edge.get("dir"), edge.get("arrowhead"))


def _is_doubled(node: Attributes) -> bool:
    return node.get("shape", "").lower().startswith("double") or node.get("peripheries") == "2"


def _is_bare(node: Attributes) -> bool:
    return node.get("shape", "").lower() in _BARE_SHAPES or "invis" in node.get("style", "").lower()


def _is_blank(node: Attributes) -> bool:
    """Nothing is drawn but, at most, a dot."""
    if node.get("shape", "").lower() == "point" or "invis" in node.get("style", "").lower():
        return True
    return _is_bare(node) and not node.get("label", "?").strip()


def _may_be_mark(name: str, node: Attributes) -> bool:
    if node.get("initial"):
        return False
    return _is_bare(node) or (bool(_START_WORD.fullmatch(name)) and not _is_doubled(node))


def _marks_only_starts(name: str, node: Attributes) -> bool:
    shown = node.get("label", name).strip()
    return name.startswith("__start") or _is_blank(node) or bool(_START_WORD.fullmatch(shown))
