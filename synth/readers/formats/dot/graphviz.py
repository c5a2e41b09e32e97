"""A DOT file's nodes and edges with their attributes, as Graphviz itself parses them."""

import os
import re
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import pygraphviz
from pygraphviz import _graphviz as graphviz

from synth.errors import InputError
from synth.readers import check_size

Attributes = dict[str, str]
Arrow = tuple[str, str, Attributes]

GRAPH_ATTRIBUTES = ("kind", "input_bits", "output_bits")
NODE_ATTRIBUTES = ("label", "shape", "style", "peripheries", "initial", "output")
EDGE_ATTRIBUTES = (
    "label",
    "xlabel",
    "headlabel",
    "taillabel",
    "style",
    "dir",
    "arrowhead",
    "input",
    "output",
)

_COMMENT = r"//[^\n]*+|#[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_QUOTED = r'"(?:[^"\\]++|\\(?s:.))*+"|<(?:[^<>]++|<[^<>]*+>)*+>'
_BLANK = re.compile(rf"(?:[\s;]++|{_COMMENT})*+")
_TO_BRACE = re.compile(rf'(?:[^"{{}}</#]++|{_QUOTED}|{_COMMENT}|[</])*+[{{}}]')
_LEGEND = re.compile(r"(cluster_?)?(legend|key):?", re.IGNORECASE)
_GRAPH, _NODE, _EDGE = range(3)
_parser = threading.Lock()


class Graph(NamedTuple):
    """A node with no `label` shows its name. `legend` lists the nodes of subgraphs so named."""

    attributes: Attributes
    nodes: dict[str, Attributes]
    edges: list[Arrow]
    legend: list[str]


def parse(text: str, path: Path) -> Graph:
    opening = _after_blanks(text, 0)
    if opening == len(text):
        raise InputError("the file holds no graph", path, 1)
    check_size(path, 0, text.count("->") + _edges_between_sets(text))
    # In a strict graph, a second edge between two states would replace the first.
    if text[opening : opening + 6].lower() == "strict":
        text = text[:opening] + text[opening + 6 :]
    graph = _read(text, path)
    # Graphviz stops at the graph's closing brace, whatever follows.
    end = _end_of_graph(text)
    if (rest := _after_blanks(text, end)) < len(text):
        closing, line = (text.count("\n", 0, offset) + 1 for offset in (end, rest))
        if re.compile(r"(strict\s+)?(di)?graph\b", re.IGNORECASE).match(text, rest):
            raise InputError("holds more than one graph; give each machine a file of its own", path, line)
        raise InputError(f"this is outside the graph, which the }} on line {closing} ends", path, line)
    if not graph.is_directed():
        raise InputError("a machine must be a digraph, with edges written ->", path, 1)
    check_size(path, graph.number_of_nodes() - 1, 0)
    return _contents(graph)


def _after_blanks(text: str, offset: int) -> int:
    blanks = _BLANK.match(text, offset)
    return blanks.end() if blanks else offset


def _end_of_graph(text: str) -> int:
    offset = depth = 0
    while brace := _TO_BRACE.match(text, offset):
        offset = brace.end()
        depth += 1 if text[offset - 1] == "{" else -1
        if not depth:
            return offset
    return len(text)


def _read(text: str, path: Path) -> pygraphviz.AGraph:
    graph = pygraphviz.AGraph()
    with _parser, _complaints() as complaints, tempfile.TemporaryFile() as file:
        # Our own defaults come first, so that `label=""` can be told from no label.
        brace = _TO_BRACE.match(text)
        cut = brace.end() if brace else 0
        file.writelines(
            part.encode() for part in (text[:cut], r'node[label="\N"];' * bool(cut), text[cut:], "\n")
        )
        file.seek(0)
        try:
            graph.read(file)
        except pygraphviz.DotError:
            graph = None
        complaints.seek(0)
        # Another thread may have printed its progress meanwhile.
        message = "\n".join(re.findall(r"(?:Error|Warning): .*", complaints.read().decode(errors="replace")))
    if graph is None or "Error" in message or "badly delimited" in message:
        line = re.search(r" in line (\d+)(?: of input)?", message)
        cause = re.sub(r"^\w+: | in line \d+(?: of input)?", "", message.strip().split("\n")[0])
        number = line and min(int(line[1]), text.count("\n") + 1)
        if "memory exhausted" in cause:  # The parser's words for its own full stack.
            raise InputError("nested too deeply, or one statement is too long", path, number)
        raise InputError(f"not valid DOT, or cut short: {cause or 'syntax error'}", path, number)
    return graph


def _edges_between_sets(text: str) -> int:
    """`{a b c} -> {d e f}` is nine edges, so a small file can stand for more than memory holds."""
    pairs = re.finditer(r"\{([^{}]*+)\}(?=\s*+->\s*+(?:subgraph[^{}]*+)?\{([^{}]*+)\})", text)
    return sum(len(re.findall(r"\w+", pair[1])) * len(re.findall(r"\w+", pair[2])) for pair in pairs)


@contextmanager
def _complaints() -> Iterator[IO[bytes]]:
    """Graphviz tells what is wrong, and where, only on the process's standard error."""
    saved = os.dup(2)
    with tempfile.TemporaryFile() as file:
        os.dup2(file.fileno(), 2)
        try:
            yield file
        finally:
            os.dup2(saved, 2)
            os.close(saved)


def _contents(graph: pygraphviz.AGraph) -> Graph:
    """Through the C bindings, because pygraphviz's own objects are slow and lose the empty name."""
    root = graph.handle
    node_keys = _declared(root, _NODE, NODE_ATTRIBUTES)
    edge_keys = _declared(root, _EDGE, EDGE_ATTRIBUTES)
    nodes, edges = {}, []
    for node in _chain(graphviz.agfstnode, graphviz.agnxtnode, root):
        name = _name(node)
        nodes[name] = attributes = _attributes(node, node_keys)
        if attributes.setdefault("label", "") == r"\N":
            del attributes["label"]
        leaving = _chain(graphviz.agfstout, graphviz.agnxtout, root, node)
        edges += [(name, _name(graphviz.aghead(edge)), _attributes(edge, edge_keys)) for edge in leaving]
    legend = [
        _name(node)
        for part in _chain(graphviz.agfstsubg, lambda _, part: graphviz.agnxtsubg(part), root)
        if _LEGEND.fullmatch(_name(part))
        or _LEGEND.fullmatch((graphviz.agget(part, b"label") or b"").decode())
        for node in _chain(graphviz.agfstnode, graphviz.agnxtnode, part)
    ]
    return Graph(_attributes(root, _declared(root, _GRAPH, GRAPH_ATTRIBUTES)), nodes, edges, legend)


def _chain(
    first: Callable[..., Any], following: Callable[..., Any], graph: Any, *owner: Any
) -> Iterator[Any]:
    with suppress(StopIteration):
        item = first(graph, *owner)
        while item is not None:
            yield item
            item = following(graph, item)


def _name(handle: Any) -> str:
    return str((graphviz.agnameof(handle) or b"").decode())


def _declared(root: Any, kind: int, wanted: tuple[str, ...]) -> list[tuple[str, bytes]]:
    """The wanted attributes that the file uses, each with its spelling there. Other spellings come last."""

    def after(graph: Any, symbol: Any = None) -> Any:
        return graphviz.agnxtattr(graph, kind, symbol)

    keys = sorted(map(graphviz.agattrname, _chain(after, after, root)), reverse=True)
    return [(name, key) for key in keys if (name := key.decode().lower()) in wanted]


def _attributes(handle: object, keys: list[tuple[str, bytes]]) -> Attributes:
    return {name: value.decode() for name, key in keys if (value := graphviz.agget(handle, key))}
