"""Ways to call the command line."""

import os
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from slrnn.cli import commands

ROOT = Path(__file__).parents[1]


def slrnn(*arguments):
    """Run a command in this process. The result has exit_code, stdout and stderr."""
    return CliRunner().invoke(commands, [str(argument) for argument in arguments], catch_exceptions=False)


def start(*arguments, folder, **settings):
    """Start `python -m ...` in a folder."""
    return subprocess.Popen(
        [sys.executable, "-m", *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **settings,
    )


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
