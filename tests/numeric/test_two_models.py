"""`inspect` says so where a model stands in its target's place."""

import pytest

from cubecut import numeric
from cubecut.exact import Network
from cubecut.runtime.errors import BadInput

NETWORK = Network.of_weights([[1, 1]], [0], [1], 0)


@pytest.mark.parametrize("second", [NETWORK, [NETWORK], NETWORK.to_json(), {"0.weight": [[1, 1]]}])
def test_two_models_are_refused_as_such(second):
    with pytest.raises(BadInput, match="both arguments are networks"):
        numeric.inspect(NETWORK, second)


def test_swapped_arguments_are_refused_as_such():
    with pytest.raises(BadInput, match="takes the model first"):
        numeric.inspect("P12", NETWORK)
