"""Filling the template."""

from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader

from slrnn.report.content import content, obstacle
from synth.allocation import bulk_allocation
from synth.model.solution import Solution

FOLDER = Path(__file__).parent
SCRIPTS = (
    "dom",
    "model",
    "player",
    "neighbourhood",
    "states",
    "wiring",
    "neurons",
    "weights",
    "planes",
    "main",
)


class Check(NamedTuple):
    """`counts` are the clocks that each of a simulation's tests ran."""

    title: str
    passed: bool
    badge: str
    summary: str
    counts: dict[str, int]


def page(solution: Solution | None, report: dict[str, Any]) -> str:
    """`report` is the content of `report.json`. With no solution, the page shows its facts alone."""
    environment = Environment(
        loader=FileSystemLoader(FOLDER), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["grouped"] = "{:,}".format
    too_large = solution and obstacle(solution)
    with bulk_allocation():
        return environment.get_template("page.html.jinja").render(
            report=report,
            checks=_checks(report),
            too_large=too_large,
            content=content(solution) if solution and not too_large else None,
            style=_inlined(FOLDER / "style.css"),
            script=_inlined(*(FOLDER / "scripts" / f"{name}.js" for name in SCRIPTS)),
        )


def _inlined(*paths: Path) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def _checks(report: dict[str, Any]) -> list[Check]:
    """A check that fails ends the build, so an entry that was not skipped has passed."""
    simulation = report.get("simulation") or {}
    entries = [("Proof", "proved", report.get("proof")), ("Simulation", "simulated", simulation)]
    if noisy := simulation.get("c3b"):
        entries.append(("Errors in the sums (c3b)", f"withstands ±{noisy['error']}", noisy))
    checks = []
    for title, badge, found in entries:
        entry = found or {"summary": "", "skipped": True}
        passed, clocks = not entry.get("skipped"), entry.get("clocks")
        counts = clocks if isinstance(clocks, dict) else {}
        checks.append(Check(title, passed, badge if passed else f"not {badge}", entry["summary"], counts))
    return checks
