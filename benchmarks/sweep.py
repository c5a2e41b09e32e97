"""Take many machines through the network, the proof, cocotb and Verilator's lint.

Prints a line a machine, and exits 1 if any check fails. A file that is refused is listed with its message.
"""

import json
import shlex
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from os import process_cpu_count
from pathlib import Path

import click

from benchmarks.harness.timing import run_slrnn
from synth import tools
from synth.errors import InputError

OUTCOMES = ("passed", "refused", "FAILED")


def outcome_of(machine: str, options: list[str], folder: str) -> tuple[str, str]:
    """One of OUTCOMES, and what there is to say about it."""
    run = run_slrnn("sim", machine, "--name", "core", "--out", folder, "--json", *options, check=False)
    if run.status:
        # Lines of progress come before the message.
        message = run.errors[max(0, run.errors.find("slrnn: ")) :]
        return "refused" if run.status == InputError.exit_status else "FAILED", message.strip()
    try:
        tools.run("verilator", "--lint-only", "core.v", folder=Path(folder))
    except tools.ToolFailed as failure:
        return "FAILED", failure.output.strip()
    report = json.loads(run.output)
    return "passed", f"{report['construction']}, {report['neurons']} neurons"


def check(machine: str, options: list[str]) -> str:
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        outcome, detail = outcome_of(machine, options, folder)
    print(f"{Path(machine).stem:36} {outcome:8}{time.perf_counter() - start:6.1f} s  {detail}", flush=True)
    return outcome


@click.command(help=__doc__)
@click.argument("machines", nargs=-1, required=True)
@click.option("--options", default="", help="More options for `slrnn sim`, in quotes.")
def main(machines: tuple[str, ...], options: str) -> None:
    with ThreadPoolExecutor(process_cpu_count()) as pool:
        outcomes = list(pool.map(partial(check, options=shlex.split(options)), machines))
    print(", ".join(f"{outcomes.count(kind)} {kind}" for kind in OUTCOMES))
    sys.exit("FAILED" in outcomes)


if __name__ == "__main__":
    main()
