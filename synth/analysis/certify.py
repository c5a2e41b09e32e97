"""From a network to a Solution: checked against its machine, with its codes and its error bound."""

from synth.analysis.extract import listed_contents, machine_of
from synth.analysis.symbolic import margin_of
from synth.analysis.verify import verify
from synth.errors import CheckFailed
from synth.model.machine import Machine
from synth.model.network import Network
from synth.model.solution import Construction, Solution


def certify(construction: Construction, reference: Machine) -> Solution:
    certificate = verify(construction.network, reference)
    if construction.levels is not None and (stray := certificate.levels - construction.levels):
        raise CheckFailed(f"the weights do not solve A·W = B: they produce the sums {sorted(stray)}")
    return Solution(
        name=reference.name,
        network=construction.network,
        source=reference,
        codes=certificate.codes,
        epsilon=certificate.epsilon,
        construction=construction.name,
        notes=construction.notes,
    )


def tolerance(network: Network) -> int:
    """The error that a network with no machine tolerates.

    Exact if its latch contents can be listed, and otherwise a lower bound.
    """
    if listed_contents(network):
        return verify(network, machine_of(network, "")).epsilon
    return min(margin_of(total) for unit in network.units for total in unit.nearest_sums())
