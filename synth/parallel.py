"""Several jobs at once, where the failure of one, or Ctrl-C, stops the others."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from os import process_cpu_count
from threading import Event
from typing import Any

_stops: ContextVar[tuple[Event, ...]] = ContextVar("stops", default=())


class _Abandoned(BaseException):
    """Like KeyboardInterrupt, it must pass every handler of ordinary errors."""


def checkpoint() -> None:
    """End the calling job if its result is no longer wanted. A running tool calls this all the time."""
    if any(stop.is_set() for stop in _stops.get()):
        raise _Abandoned


def _watched[Result](job: Callable[[], Result], stop: Event) -> Result:
    try:
        with _stops.set((*_stops.get(), stop)):
            checkpoint()
            return job()
    except BaseException:
        stop.set()
        raise


@contextmanager
def _started(
    jobs: Sequence[Callable[[], Any]], threads: int | None, stop: Event
) -> Iterator[list[Future[Any]]]:
    """No job outlives the block. If that is abandoned because a job failed, the failure is raised."""
    with ThreadPoolExecutor(threads) as pool:
        try:
            futures = [pool.submit(copy_context().run, _watched, job, stop) for job in jobs]
            yield futures
        except _Abandoned:
            errors = (future.exception() for future in futures)
            raise next((e for e in errors if e and not isinstance(e, _Abandoned)), _Abandoned()) from None
        finally:
            stop.set()


def side_by_side[First, Second](
    here: Callable[[], First], beside: Callable[[], Second]
) -> tuple[First, Second]:
    """Both results, or the first error. Calls may be nested.

    `beside` gets a thread of its own, which only a `checkpoint` can stop: it should spend its time in tools.
    """
    stop = Event()
    with _started([beside], 1, stop) as (other,):
        return _watched(here, stop), other.result()


def on_all_cores[Result](jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """The results in order. The jobs should release the interpreter's lock, and call `checkpoint`."""
    with _started(jobs, process_cpu_count(), Event()) as futures:
        return [future.result() for future in futures]
