"""Two jobs at once, where the failure of either, or Ctrl-C, stops the other."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from threading import Event

_stops: ContextVar[tuple[Event, ...]] = ContextVar("stops", default=())


class _Abandoned(BaseException):
    """Like KeyboardInterrupt, it must pass every handler of ordinary errors."""


def checkpoint() -> None:
    """End the calling job if its result is no longer wanted. A running tool calls this all the time."""
    if any(stop.is_set() for stop in _stops.get()):
        raise _Abandoned


def side_by_side[First, Second](
    here: Callable[[], First], beside: Callable[[], Second]
) -> tuple[First, Second]:
    """Both results, or the first error. Calls may be nested.

    `beside` gets a thread of its own, which only a `checkpoint` can stop: it should spend its time in tools.
    """
    stop = Event()

    def watched[Result](job: Callable[[], Result]) -> Result:
        _stops.set((*_stops.get(), stop))
        try:
            return job()
        except BaseException:
            stop.set()
            raise

    with ThreadPoolExecutor(1) as pool:
        try:
            other = pool.submit(copy_context().run, lambda: watched(beside))
            return copy_context().run(watched, here), other.result()
        except _Abandoned:
            raise other.exception() or _Abandoned from None
        finally:
            stop.set()
