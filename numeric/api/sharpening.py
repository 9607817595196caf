"""From an exact network to a sigmoid one that provably gives the same answers."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from cubecut.exact import ThresholdNetwork
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.hidden_layer import values_at
from cubecut.numeric.api.networks import reading_in_doubles
from cubecut.numeric.views.network import Network, network_view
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


def sharpen(network: ThresholdNetwork) -> Sharpened:
    """Scale an exact network until its sigmoid version provably gives the same answers.

    With integers and no ties, each hidden sum is at least 1 in size, so at scale s each sigmoid is
    within 2^-s of its step. The logit then moves by less than 2^-s times the sum of |w2|.

    >>> from cubecut import exact
    >>> sharp = sharpen(exact.solve("P123").network)
    >>> sharp.scale, sharp.margin
    (4, Fraction(5, 8))
    """
    if not isinstance(network, ThresholdNetwork):
        raise BadInput("sharpen takes an exact network, such as solve(..).network")
    whole = network.with_integers()
    fields = whole.to_json()
    for unit, plane in enumerate(whole.planes):
        if plane.tie_mask:  # all sums have one parity, so this keeps the split
            fields["b1"][unit] -= 1
    if (values_at(whole.output, whole.codes()) == 0).any():
        fields["w2"], fields["b2"] = [2 * w for w in fields["w2"]], 2 * fields["b2"] - 1
    votes = sum(map(abs, fields["w2"]))
    scale = votes.bit_length() + 1
    untied = ThresholdNetwork.from_json(fields, n=whole.n)
    plain = network_view(reading_in_doubles(untied).network)
    sharp = replace(plain, W1=plain.W1 * scale, b1=plain.b1 * scale)
    return Sharpened(sharp, scale, 1 - Fraction(votes, 1 << scale))
