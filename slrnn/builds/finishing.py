"""What the builds of a core and of the engine share: the bitstream's report, and the way into the folder."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from boards.implementation import Implementation
from slrnn.progress import step
from slrnn.results import folder
from slrnn.results.folder import PAGE, REPORT, Outputs, Result
from synth.model.solution import Solution


def add_bitstream(outputs: Outputs, built: Implementation, work: Path, solution: Solution | None) -> None:
    """Add what `built` left in `work`, and then the page that shows it all."""
    from slrnn.report import page

    outputs.report["board"] = asdict(built)
    outputs.files |= {name: (work / name).read_bytes() for name in built.files}
    with step("Drawing the report"):
        outputs.files[PAGE] = b""  # The page lists the files, and is one of them.
        outputs.files[PAGE] = page(solution, outputs.full_report()).encode()


def deliver(path: Path, obtain: Callable[[], Outputs], source: Path | None = None) -> Result:
    """If `obtain` fails, it leaves neither a new folder nor an old bitstream that looks current."""
    first = None if path.exists() else obtain()
    with folder.opened(path, source) as target:
        target.retire_bitstream()
        target.check_free(REPORT, PAGE)
        return target.replace(first or obtain())
