"""What `report.html` costs to write, to open and to step. Run as `python -m benchmarks.report MACHINE...`.

All times are CPU time: Python's with its children, and that of Chromium's main thread for the page.
"""

import shutil
import tempfile
from pathlib import Path

import click
from playwright.sync_api import Browser, sync_playwright

from benchmarks.harness.tables import header, row
from benchmarks.harness.timing import cpu_seconds
from slrnn.report import page
from slrnn.results.summary import facts
from slrnn.stages.solving import solve

STEPS = 10
STEP_AND_PAINT = """async (button) => {
  document.getElementById(button).click();
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
}"""


def browser_seconds(browser: Browser, path: Path) -> tuple[float, float]:
    """To open the page, and to take one step."""
    tab, faults = browser.new_page(), []
    tab.on("pageerror", lambda error: faults.append(error.message))
    session = tab.context.new_cdp_session(tab)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return float(next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration"))

    tab.goto(path.as_uri())
    tab.evaluate(STEP_AND_PAINT, "first")
    opened = spent()
    for step in range(STEPS):
        tab.evaluate(STEP_AND_PAINT, "back" if step % 2 else "forward")
    stepped = (spent() - opened) / STEPS
    tab.close()
    if faults:
        raise click.ClickException(faults[0])
    return opened, stepped


@click.command()
@click.argument("machines", nargs=-1, required=True)
def main(machines: tuple[str, ...]) -> None:
    header("machine", "weights", "write, s", "size, kB", "open, s", "step, ms")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        for machine in machines:
            solution = solve(machine)
            report, path = facts(solution), Path(folder, "report.html")
            start = cpu_seconds()
            size = path.write_bytes(page(solution, report).encode())
            written = cpu_seconds() - start
            opened, stepped = browser_seconds(browser, path)
            title, weights = f"{report['name']}, {report['source']}", f"{report['weights']:,}"
            row(title, weights, written, f"{size / 1000:,.0f}", opened, round(1000 * stepped))


if __name__ == "__main__":
    main()
