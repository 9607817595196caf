"""In `inspect`, a second model is the target."""

import pytest

from cubecut import numeric
from cubecut.exact import Network
from cubecut.runtime.errors import BadInput

NETWORK = Network.of_weights([[1, 1]], [0], [1], 0)


@pytest.mark.parametrize("second", [NETWORK, [NETWORK], NETWORK.to_json()])
def test_a_model_is_right_on_its_own_answers(second):
    assert numeric.inspect(NETWORK, second).proof


def test_a_model_that_answers_otherwise_refutes_it():
    assert numeric.inspect(NETWORK, {"0.weight": [[1, 1]]}).proof.verdict == "refuted"


def test_swapped_arguments_are_refused_as_such():
    with pytest.raises(BadInput, match="takes the model first"):
        numeric.inspect("P12", NETWORK)
