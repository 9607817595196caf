"""From an exact network to a sigmoid one that provably gives the same answers."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from cubecut.exact import Network, Plane
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.coding import Coding
from cubecut.runtime.errors import BadInput


@dataclass(frozen=True)
class Sharpened:
    """A sigmoid `network`: the exact one with its hidden layer multiplied by `scale`.

    At every corner its logit has the exact network's sign, and a size of at least `margin`.
    """

    network: Network
    scale: int
    margin: Fraction

    def to_torch(self) -> Any:
        """A ``torch.nn.Sequential`` in doubles, from -1/+1 inputs to a probability."""
        import torch

        network = self.network
        layers = [torch.nn.Linear(network.n, network.width), torch.nn.Linear(network.width, 1)]
        model = torch.nn.Sequential(
            layers[0], torch.nn.Sigmoid(), layers[1], torch.nn.Sigmoid()
        ).double()
        model.load_state_dict(
            {key: torch.tensor(value) for key, value in self.state_dict().items()}
        )
        return model

    def state_dict(self) -> dict[str, Floats]:
        network = self.network
        weights = network.W1, network.b1, network.w2[None], np.array([network.b2])
        return dict(
            zip(("0.weight", "0.bias", "2.weight", "2.bias"), map(np.array, weights), strict=True)
        )


def sharpen(network: Network) -> Sharpened:
    """Scale an exact network until its sigmoid version provably gives the same answers.

    With integers and no ties, each hidden sum is at least 1 in size, so at scale s each sigmoid is
    within 2^-s of its step. The logit then moves by less than 2^-s times the sum of |w2|.

    >>> from cubecut import exact
    >>> sharp = sharpen(exact.solve("P123").network)
    >>> sharp.scale, sharp.margin
    (4, Fraction(5, 8))
    """
    if not (isinstance(network, Network) and network.has_only_steps and network.has_short_form):
        raise BadInput("sharpen takes an exact network, such as solve(..).network")
    planes = [plane.with_integers() for plane in network.planes]
    # All sums of a plane have one parity, so lowering its bias by 1 keeps the split.
    planes = [Plane(plane.w, plane.b - bool(plane.tie_mask)) for plane in planes]
    output = network.output.with_integers()
    if any(unit is None for unit, _ in network.ties):
        output = Plane([2 * weight for weight in output.w], 2 * output.b - 1)
    votes = sum(abs(int(weight)) for weight in output.w)
    scale = votes.bit_length() + 1
    if not planes:  # a constant gets an idle unit
        planes, output = [Plane([0] * network.n, -1)], Plane([0], output.b)
    W1, b1 = (
        [[scale * w for w in plane.w] for plane in planes],
        [scale * plane.b for plane in planes],
    )
    sharp = Network.of_weights(W1, b1, output.w, output.b, Coding.SIGNS)
    return Sharpened(sharp, scale, 1 - Fraction(votes, 1 << scale))
