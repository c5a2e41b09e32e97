"""Where Graphviz puts a diagram's states and edges.

It sees sizes and never names, so no text needs escaping and no font changes the result.
"""

import json
import subprocess
import sys
from typing import Any

Size = tuple[int, int]

TIMEOUT_SECONDS = 10
PANEL = (1200, 680)
"""The room for a diagram on a desktop, in pixels."""
LEGIBLE_SCALE = 0.75
_POINTS_PER_INCH = 72
# Graphviz cannot be interrupted and may abort, so it gets a process of its own.
_PROGRAM = """
import json, sys, pygraphviz
source = sys.stdin.read()
drawn = (pygraphviz.AGraph(string=source).draw(format="json0", prog="dot", args=f"-Grankdir={direction}")
         for direction in ("LR", "TB"))
json.dump([json.loads(text) for text in drawn], sys.stdout)
"""


def lay_out(
    nodes: dict[int, Size], edges: dict[tuple[int, int], Size], starts: list[int]
) -> dict[str, Any] | None:
    """Centres, Bézier curves and label positions, with y downwards; None if Graphviz fails.

    The diagram runs from left to right, unless long labels make it fit better from the top down.
    """
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-c", _PROGRAM],
            input=_dot(nodes, edges, starts).encode(),
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
            check=True,
        )
    except subprocess.SubprocessError:
        return None
    best = max((_geometry(graph, edges) for graph in json.loads(done.stdout)), key=_scale)
    return best | {"legible": _scale(best) >= LEGIBLE_SCALE}


def _scale(layout: dict[str, Any]) -> float:
    return float(min(1, *(room / length for room, length in zip(PANEL, layout["size"], strict=True))))


def _geometry(graph: dict[str, Any], labels: dict[tuple[int, int], Size]) -> dict[str, Any]:
    drawn = [node for node in graph["objects"] if node["name"].isdecimal()]
    states = {node["_gvid"]: int(node["name"]) for node in drawn}
    edges = [edge for edge in graph["edges"] if "pos" in edge]
    left, _, right, height = map(float, graph["bb"].split(","))
    # The label of a loop may stick out of the bounding box.
    for edge in (edge for edge in edges if "lp" in edge):
        middle = float(edge["lp"].split(",")[0])
        width, _ = labels[states[edge["tail"]], states[edge["head"]]]
        left, right = min(left, middle - width / 2), max(right, middle + width / 2)

    def point(text: str) -> tuple[float, float]:
        x, y = map(float, text.split(",")[-2:])
        return round(x - left, 1), round(height - y, 1)

    def curve(edge: dict[str, Any]) -> dict[str, Any]:
        tip, *points = map(point, edge["pos"].split())
        ends = {"source": states.get(edge["tail"]), "target": states[edge["head"]]}
        return ends | {"points": points, "tip": tip, "label": point(edge["lp"]) if "lp" in edge else None}

    return {
        "size": (round(right - left), round(height)),
        "nodes": [(int(node["name"]), point(node["pos"])) for node in drawn],
        "edges": list(map(curve, edges)),
    }


def _dot(nodes: dict[int, Size], edges: dict[tuple[int, int], Size], starts: list[int]) -> str:
    lines = [
        "digraph { nodesep=0.3; ranksep=0.25; nslimit=20;",
        'node [label="", fixedsize=true, shape=box]; edge [arrowsize=0.8];',
    ]
    for state in starts:
        lines.append(f"start{state} [width=0.02, height=0.02];")
    for state, (width, height) in nodes.items():
        shape = "circle" if width == height else "box"
        lines.append(
            f"{state} [shape={shape}, width={width / _POINTS_PER_INCH}, height={height / _POINTS_PER_INCH}];"
        )
    lines += [f"start{state} -> {state};" for state in starts]
    for (source, target), (width, height) in edges.items():
        box = f'<table fixedsize="true" width="{width + 8}" height="{height + 2}" border="0" cellspacing="0">'
        lines.append(f"{source} -> {target} [label=<{box}<tr><td></td></tr></table>>];")
    return "\n".join([*lines, "}"])
