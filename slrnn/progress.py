"""Telling the user which step is running. The Python API only logs; the commands also show it."""

import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.status import Status

PATIENCE_S = 1.0
"""A command that ends sooner shows no progress, and never loads the library that draws it."""
LOG_PERIOD_S = 10.0
LOGGERS = ("boards", "hdl", "sim", "slrnn", "synth")

log = logging.getLogger(__name__)


@contextmanager
def step(name: str) -> Iterator[None]:
    """What is logged at the level INFO meanwhile is shown as this step's detail. Steps may overlap."""
    log.info("%s", name, extra={"step": name})
    try:
        yield
    finally:
        log.debug("%s: done", name, extra={"step": ""})


@dataclass
class _Step:
    thread: int | None
    name: str
    detail: str = ""


class _Display(logging.Handler):
    """A spinner on a terminal; elsewhere a line now and then."""

    def __init__(self) -> None:
        super().__init__()
        self._steps: list[_Step] = []
        self._printed: list[str] = []
        self._started = self._printed_at = time.monotonic()
        self._status: Status | None = None
        self.finished = threading.Event()

    def emit(self, record: logging.LogRecord) -> None:
        own = [step for step in self._steps if step.thread == record.thread]
        if hasattr(record, "step"):
            if record.step:
                self._steps.append(_Step(record.thread, record.step))
            elif own:
                self._steps.remove(own[-1])
            self.clear()
        elif record.levelno >= logging.WARNING:
            self.clear()
            print(record.getMessage(), file=sys.stderr)
        elif record.levelno == logging.INFO and self._steps:
            (own or self._steps)[-1].detail = f": {record.getMessage()}"

    def clear(self) -> None:
        if self._status is not None:
            self._status.stop()
            self._status = None

    def watch(self) -> None:
        while not self.finished.wait(0.2):
            assert self.lock is not None
            with self.lock:
                if self._steps and (seconds := time.monotonic() - self._started) > PATIENCE_S:
                    self._show(seconds)

    def _show(self, seconds: float) -> None:
        names = [step.name for step in self._steps]
        text = "; ".join(step.name + step.detail for step in self._steps) + f" ({seconds:.0f} s)"
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.text import Text

            if self._status is None:
                self._status = Console(stderr=True).status("")
                self._status.start()
            self._status.update(Text(text))
        elif self._printed != names or time.monotonic() - self._printed_at > LOG_PERIOD_S:
            self._printed, self._printed_at = names, time.monotonic()
            print(text, file=sys.stderr)


@contextmanager
def shown() -> Iterator[None]:
    """Show steps and warnings on standard error."""
    display = _Display()
    watcher = threading.Thread(target=display.watch, daemon=True)
    loggers = [logging.getLogger(name) for name in LOGGERS]
    for logger in loggers:
        logger.setLevel(logging.DEBUG)
        logger.addHandler(display)
    watcher.start()
    try:
        yield
    finally:
        display.finished.set()
        watcher.join()
        display.clear()
        for logger in loggers:
            logger.removeHandler(display)
