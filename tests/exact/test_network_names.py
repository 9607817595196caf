"""What networks are called, from their layers alone."""

import itertools

import numpy as np
import pytest

from cubecut.exact import Network
from cubecut.exact.networks.names import with_article


def chain(*sizes):
    arrays = [(np.ones((b, a)), np.ones(b)) for a, b in itertools.pairwise(sizes)]
    return Network.chain(arrays, "relu")


@pytest.mark.parametrize(
    ("sizes", "description"),
    [
        ((3, 4, 1), "a 3-4-1 ReLU network"),
        ((8, 5, 4, 3, 2, 1), "an 8-5-4-3-2-1 ReLU network"),
        ((10, *[6] * 12, 2), "a network of 12 layers of 6 ReLU units over 10 inputs"),
        ((3, 6, 5, 4, 3, 2, 1), "a network of 20 ReLU units in 5 layers over 3 inputs"),
    ],
)
def test_only_a_few_layers_are_listed(sizes, description):
    assert chain(*sizes).description == description


def test_a_long_chain_has_a_short_label():
    network = chain(10, *[6] * 12, 2)
    assert network.name == "72-unit ReLU"
    assert repr(network) == "Network(12 layers of 6 ReLU units over 10 inputs)"


@pytest.mark.parametrize("name", ["an 80-2-1", "an 18-2-1", "a 180-2-1", "a 1-2-1", "a GRU"])
def test_the_article_follows_the_sound(name):
    assert with_article(name.split()[1]) == name
