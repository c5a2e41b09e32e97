import os
import signal
import time
from pathlib import Path

import psutil
import pytest

from synth import parallel, tools
from synth.errors import CheckFailed
from synth.parallel import checkpoint, on_all_cores, side_by_side


def sleeper(folder):
    """A program whose own child would sleep for ten minutes."""
    return lambda: tools.execute(["sh", "-c", "sleep 600 & echo $! > draft; mv draft pid; wait"], folder)


def once_asleep(folder, act):
    def job():
        while not (folder / "pid").exists():
            time.sleep(0.01)
        act()

    return job


def fail():
    raise CheckFailed("the cause")


def assert_ended(folder):
    try:
        child = psutil.Process(int((folder / "pid").read_text()))
        deadline = time.monotonic() + 30
        while child.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
    except psutil.NoSuchProcess:
        pass


def test_both_jobs_run_at_once(tmp_path):
    def meet(own, other):
        script = f"touch {own}; until [ -e {other} ]; do sleep 0.01; done; echo {own}"
        return lambda: tools.execute(["timeout", "60", "sh", "-c", script], tmp_path)

    assert side_by_side(meet("a", "b"), meet("b", "a")) == ((0, "a\n"), (0, "b\n"))


@pytest.mark.parametrize("order", [1, -1])
def test_a_failure_ends_the_other_job_and_its_processes(tmp_path, order):
    with pytest.raises(CheckFailed, match="the cause"):
        side_by_side(*[sleeper(tmp_path), once_asleep(tmp_path, fail)][::order])
    assert_ended(tmp_path)


def test_a_failure_reaches_nested_jobs(tmp_path):
    with pytest.raises(CheckFailed, match="the cause"):
        side_by_side(lambda: side_by_side(list, sleeper(tmp_path)), once_asleep(tmp_path, fail))
    assert_ended(tmp_path)
    assert tools.execute(["true"], Path()) == (0, "")


def test_an_interrupt_ends_the_job_beside(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        side_by_side(once_asleep(tmp_path, lambda: os.kill(os.getpid(), signal.SIGINT)), sleeper(tmp_path))
    assert_ended(tmp_path)


def test_many_jobs_answer_in_order():
    def job(k):
        return lambda: time.sleep(0.01 * (k % 3)) or k

    assert on_all_cores([job(k) for k in range(9)]) == list(range(9))


def test_a_failure_stops_running_jobs_and_starts_no_more(monkeypatch):
    monkeypatch.setattr(parallel, "process_cpu_count", lambda: 2)
    started = []

    def spin():
        deadline = time.monotonic() + 30
        while time.monotonic() < deadline:
            checkpoint()
            time.sleep(0.01)
        started.append("never stopped")

    with pytest.raises(CheckFailed, match="the cause"):
        on_all_cores([spin, fail, lambda: started.append("late")])
    assert started == []
