import subprocess
import sys
from statistics import geometric_mean

import pytest

from slrnn.stages.sources import load
from synth.analysis.complete import complete
from synth.analysis.minimise import minimise
from synth.analysis.verify import verify
from synth.readers import read
from synth.search import grid
from synth.search.first import first
from tests.machines import any_machine


@pytest.mark.parametrize("classes", [grid.MAX_CLASSES, 1])
@pytest.mark.parametrize("open_inputs", ["hold", "free"])
def test_random_machines_get_first_order_single_layer_networks(monkeypatch, classes, open_inputs):
    monkeypatch.setattr(grid, "MAX_CLASSES", classes)
    for seed in range(120):
        machine = complete(any_machine(seed), open_inputs)
        network = first(machine, effort=0.04 if seed % 2 else 1)
        assert (network.order, network.single_layer) == (1, True)
        verify(network, machine)


def test_the_same_seed_gives_the_same_network():
    machine = complete(load("jtag"))
    assert first(machine, seed=5) == first(machine, seed=5)


def test_no_solver_is_imported():
    code = "import sys, slrnn.stages.searches, synth.search.first; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout
    assert {"ortools", "scipy"}.isdisjoint(loaded.split())


def test_protocol_models_need_a_fifth_of_minskys_neurons(corpus):
    ratios = []
    for path in sorted(corpus.glob("dot/wiki_*")):
        machine = read(path)
        network = first(minimise(complete(machine)))
        verify(network, complete(machine))
        ratios.append(len(machine.states) * len(machine.inputs.symbols) / len(network.latches))
    assert geometric_mean(ratios) >= 5
