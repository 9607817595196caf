"""So many units suffice: a network of the architecture, checked as any given network is."""

from collections.abc import Callable
from typing import Any

from cubecut.proofs.checker.fields import Rejected, record, tag
from cubecut.proofs.checker.networks import branching
from cubecut.proofs.checker.networks.domain import Domain
from cubecut.proofs.checker.networks.judge import Judge
from cubecut.proofs.checker.networks.network import Network
from cubecut.proofs.checker.networks.target import Tables
from cubecut.proofs.checker.statement import Function
from cubecut.proofs.checker.widths.architecture import Architecture


def computes(
    outputs: list[Function],
    architecture: Architecture,
    k: int,
    evidence: Any,
    heartbeat: Callable[[], None],
) -> None:
    tag(evidence, "this evidence", "kind", ["network"])
    record(evidence, "this evidence", ["kind", "network"], ["precision"])
    branching.read_precision(evidence)
    n = outputs[0].n
    network = Network.read(evidence["network"], n, heartbeat)
    if not _has(network, architecture):
        raise Rejected(f"the network is not {architecture}, read as logits")
    if network.widths[1] > k:
        raise Rejected(f"the network has {network.widths[1]} hidden units, not {k}")
    judge = Judge(network, Tables(n, list(range(n)), outputs), Domain.cube(n, heartbeat))
    at_every_corner = {"kind": "branching", "trees": [[branching.LIST]]}
    branching.right(judge, at_every_corner)


def _has(network: Network, architecture: Architecture) -> bool:
    *hidden, last = network.layers
    has_shortcuts = 0 in last.weights
    return (
        [layer.activation for layer in hidden] == [architecture.activation]
        and (architecture.shortcuts or not has_shortcuts)
        and network.readout == "logit"
        and not any(layer.norm or layer.is_auxiliary for layer in network.layers)
    )
