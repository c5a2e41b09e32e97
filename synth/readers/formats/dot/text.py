"""The text that Graphviz draws for a label: its lines, with no escapes, entities or HTML markup."""

import html
import re
from html.entities import html5

HTML_BREAK = re.compile(r"<br\b[^<>]*+>", re.IGNORECASE)

_STYLES = "b|i|u|o|s|sub|sup|font|table|tr|td"
_CLOSING_TAG = re.compile(rf"</({_STYLES})\s*+>", re.IGNORECASE)
_TAG = re.compile(rf"</?(?:{_STYLES}|hr|vr)\b[^<>]*+>", re.IGNORECASE)
_ENTITY = re.compile(r"&(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z0-9]{2,31});")


def decoded(text: str) -> str:
    """Only whole entities, so that `a&notb` stays as it is."""
    return _ENTITY.sub(lambda m: html.unescape(m[0]) if m[1][0] == "#" else html5.get(m[0][1:], m[0]), text)


def plain(text: str) -> str:
    """One piece of a label. Cut the label first, because an escaped separator separates nothing."""
    return decoded(re.sub(r"\\([\\|{}<> ])", r"\1", text.strip()))


def without_markup(label: str) -> str:
    """Each cell of an HTML table becomes a line. A tag that nothing opens, like `</b>`, is only text."""
    closing = _CLOSING_TAG.search(label)
    if closing is None or f"<{closing[1].lower()}" not in label.lower():
        return label
    return _TAG.sub("", re.sub(r"(?i)</td\s*+>", r"\\n", " ".join(label.split())))


def lines_of(label: str) -> list[str]:
    text = HTML_BREAK.sub("\n", without_markup(label))
    broken = re.sub(r"\\(.)", lambda escape: "\n" if escape[1] in "nlr" else escape[0], text)
    return [line.strip() for line in broken.split("\n") if line.strip()]
