import itertools

import numpy as np

from benchmarks.learning import languages
from synth.analysis.equivalence import distinguish
from synth.learn.extraction import cluster_states
from synth.learn.machines import machine_from, table_of
from synth.learn.network.insertion import insert
from synth.learn.network.recurrent import Architecture
from synth.learn.tree import PrefixTree

STRINGS = [words for length in range(8) for words in itertools.product((0, 1), repeat=length)]


def extracted(inserted, labelled_by):
    table, _ = table_of(inserted, inserted.inputs)
    student = insert(table, Architecture("second", "tanh", 24, 2), np.random.default_rng(1), 0.1)
    tree = PrefixTree([(words, bool(labelled_by.run(words)[-1].value)) for words in STRINGS], 2)
    probes = PrefixTree([(words, False) for words in STRINGS[:31]], 2)
    found = cluster_states(
        student.network(), student.codes[:1], probes, 30, lambda t: len(t.contradicted(tree))
    )
    return machine_from(found, inserted.inputs, "found", [])


def test_the_machine_inside_a_network_comes_back():
    machine = languages.random_acceptor(9, 2, 1)
    found = extracted(machine, machine)
    assert distinguish(found, machine) is None
    assert len(found.states) == 9


def test_labels_alone_cannot_supply_a_machine_that_the_network_does_not_run():
    assert distinguish(extracted(languages.tomita(4), languages.tomita(5)), languages.tomita(5)) is not None
