import signal
import threading
from itertools import combinations

import pytest
from ortools.sat.python.cp_model import CpModel

from synth.search.cpsat.solver import solve


def pigeons_in_too_few_holes(holes):
    model = CpModel()
    places = [[model.new_bool_var("") for _ in range(holes)] for _ in range(holes + 1)]
    for place in places:
        model.add_bool_or(place)
    for one, other in combinations(places, 2):
        for first, second in zip(one, other, strict=True):
            model.add_bool_or([~first, ~second])
    return model


def test_spent_work_proves_nothing():
    assert solve(pigeons_in_too_few_holes(3), 1, 1)[:2] == (False, True)
    assert solve(pigeons_in_too_few_holes(16), 0.01, 1)[:2] == (False, False)


def test_ctrl_c_ends_a_search_that_has_hours_left():
    model, threads = pigeons_in_too_few_holes(16), threading.active_count()
    timer = threading.Timer(0.1, signal.pthread_kill, [threading.main_thread().ident, signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        solve(model, 10_000, 1)
    timer.join()
    assert threading.active_count() == threads
