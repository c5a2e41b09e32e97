from slrnn.stages.sources import load
from synth.analysis.complete import complete
from synth.analysis.verify import verify
from synth.search.cpsat.shrink import refit, shrink
from synth.search.first import first
from synth.search.grid import grid_of
from synth.search.smallest import weight_sizes


def test_shrinking_takes_latches_out_and_repeats():
    machine = complete(load("jtag"))
    grid, network = grid_of(machine), first(machine)
    smaller = shrink(machine, grid, network, 9, 2.0, 1)
    assert len(smaller.latches) == 9 < len(network.latches)
    assert smaller == shrink(machine, grid, network, 9, 2.0, 1)
    lighter = refit(machine, grid, smaller, 0.1, 1)
    assert sum(weight_sizes(lighter)) < sum(weight_sizes(smaller))
    verify(lighter, machine)
