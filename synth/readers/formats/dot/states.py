"""What a node's label says: a Moore machine's output, or FlexFringe's verdict."""

import re
from pathlib import Path

from synth.errors import InputError
from synth.readers.formats.dot.graphviz import Attributes
from synth.readers.formats.dot.text import HTML_BREAK, decoded, lines_of, plain, without_markup


def shows_state_output(node: Attributes) -> bool:
    return "output" in node or _output_in(node) is not None


def outputs_of(nodes: dict[str, Attributes], path: Path) -> dict[str, str]:
    """A label with no separator is the output itself; or its name, with the output on the lines below."""
    outputs, bare, divided = {}, list[str](), list[str]()
    for name, node in nodes.items():
        if "output" in node:
            outputs[name] = decoded(node["output"])
        elif (output := _output_in(node)) is not None:
            outputs[name] = output
            divided.append(name)
        elif lines := lines_of(node.get("label", "")):
            outputs[name] = plain(" ".join(lines[1:] or lines))
            (divided if lines[1:] else bare).append(name)
    if bare and divided:
        cause = f"the label of {divided[0]!r} holds a name and an output, but that of {bare[0]!r} does not"
        raise InputError(f"{cause}; write every label as `name / output`", path)
    return outputs


def _output_in(node: Attributes) -> str | None:
    """From `s0|0`, `{ A | init }`, `0 / a` or `<s0<br/>0>`."""
    text = without_markup(node.get("label", "")).strip()
    if HTML_BREAK.search(text):
        return decoded(" ".join(part.strip() for part in HTML_BREAK.split(text)[1:])).strip()
    if node.get("shape", "").lower().endswith("record"):
        text = re.sub(r"(?<!\\)<\w+>", "", text).strip()  # The fields' ports.
    if "|" in text and text[0] + text[-1] == "{}":
        text = text[1:-1]
    separators = [" / ", "|", "/"] if text.find(" / ") < text.find("|") else ["|", " / ", "/"]
    shown = next((text.split(mark, 1)[1] for mark in separators if mark in text), None)
    return None if shown is None else plain(" ".join(lines_of(shown)))


def flexfringe_verdicts(nodes: dict[str, Attributes], path: Path) -> dict[str, bool]:
    """Empty for any other file. A label counts the strings of each type that end there; 1 is accepted."""
    verdicts = {}
    for name, node in nodes.items():
        ending, found, _ = node.get("label", "").partition("fin:")[2].partition("path:")
        if found:
            types = set(re.findall(r"(?<![^\s,])([^\s:,]++):0*+[1-9]", ending.replace("\\n", " ")))
            if types not in (set(), {"0"}, {"1"}):
                cause = f"strings of the types {sorted(types)} end in the state {name!r}"
                raise InputError(f"{cause}, so it has no one verdict", path)
            verdicts[name] = types == {"1"}
    return verdicts
