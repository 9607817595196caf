"""Networks, from whatever holds one."""

from cubecut.exact import LayeredNetwork, ThresholdNetwork
from cubecut.exact.models.importing import import_model
from cubecut.exact.models.options import NO_OPTIONS, ModelOptions, takes_model_options
from cubecut.exact.models.reading import Reading
from cubecut.exact.networks.documents import is_layered
from cubecut.numeric.training.layout import MAX_W1_UNITS, Layout, in_w1_form
from cubecut.numeric.training.source import Source
from cubecut.numeric.training.starts import Recipe, on_sigmoids
from cubecut.numeric.views.network import Network, network_view
from cubecut.numeric.views.runs import RunLike, as_run
from cubecut.runtime.errors import require_integer
from cubecut.runtime.keywords import keywords_of, spreading
from cubecut.runtime.options import START, Options
from cubecut.runtime.seeds import Rng

_OF_A_START = [
    each.parameter()
    for each in keywords_of(Options, without=["second_head"])
    if each.help.panel == START
]


def reading_of(model: object, choices: ModelOptions = NO_OPTIONS) -> Reading:
    if isinstance(model, RunLike):
        run = as_run(model)
        model = Reading(run.final, input_names=run.data.input_names)
    elif isinstance(model, Network):
        model = model.layered
    elif isinstance(model, ThresholdNetwork):
        model = LayeredNetwork.of_steps(model)
    return import_model(model, choices)


def reading_in_doubles(model: object, choices: ModelOptions = NO_OPTIONS) -> Reading:
    """As `reading_of`, but an exact network stands for the same weights on sigmoids."""
    if isinstance(model, ThresholdNetwork):
        model = on_sigmoids(LayeredNetwork.of_steps(model))
    return reading_of(model, choices)


@takes_model_options
def as_layered(model: object, *, choices: ModelOptions) -> LayeredNetwork:
    """A model of any depth, with its weights as they are stored.

    `model` is a PyTorch module, state dict or checkpoint, a scikit-learn ``MLPClassifier`` or
    ``MLPRegressor``, a Keras model or the list from its ``get_weights()``, an ONNX model, our JSON
    as a dict, any network of ours, or a `Run`. Bare weights need their `activation`, and whatever
    else they leave open is asked for. `slope` is that of a leaky ReLU, and `epsilon` that of a
    batch norm. `layers` names those of a state dict in their order, and `layout` says whether units
    are the ``rows`` or ``columns`` of bare matrices. `inputs` (``pm1`` or ``01``) is the coding of
    corners that it was trained on. A model that takes tokens needs their `domain`, such as
    ``"a:13, b:13"``.

    >>> as_layered({"0.weight": [[1, 1], [1, -1]], "2.weight": [[1, -2]]}, activation="relu")
    LayeredNetwork(2-2-1 relu)
    """
    return reading_of(model, choices).without_target().network


@takes_model_options
def as_network(model: object, *, choices: ModelOptions) -> Network | LayeredNetwork:
    """As `as_layered`, but a `Network` for one hidden layer and one output, or two logits.

    That layer has up to 512 sigmoid, tanh or ReLU units. A tanh network becomes the sigmoid network
    with the same outputs, by tanh(z) = 2 sigmoid(2z) - 1. What is given as layered stays so.
    """
    return network_of(model, reading_in_doubles(model, choices).without_target())


def network_of(model: object, reading: Reading) -> Network | LayeredNetwork:
    """What `as_network` gives for a model that has been read."""
    if isinstance(model, LayeredNetwork) or is_layered(model):
        return reading.network
    return start_of(reading)


def start_of(reading: Reading, outputs: int = 1) -> Network | LayeredNetwork:
    """To train on a target with that many outputs. For one, two logits become their difference."""
    network = reading.network
    simple = in_w1_form(network) if min(outputs, network.outputs) == 1 else None
    return network_view(simple) if simple else network


def in_hidden_space(model: object) -> LayeredNetwork:
    """With the hidden values of `as_network`'s `Network`, if it has that form."""
    network = reading_in_doubles(model).without_target().network
    return in_w1_form(network) or network


@spreading("options", _OF_A_START, Options)
def starting_network(
    source: ThresholdNetwork | Network | None = None,
    *,
    n: int | None = None,
    hidden: int | None = None,
    rng: Rng = 0,
    options: Options,
) -> Network:
    """A network to train, with `n` inputs and `hidden` units.

    Without a `source`, every weight is uniform within +-`start_scale`. An exact source has its
    layers multiplied by `beta_hidden` (4) and `beta_output` (3); a trained one only if they are
    given. Added inputs get weight 0. Added units are idle: w = 0, no vote, and `idle_bias` times
    `beta_hidden` (4). Last, every weight gets normal noise with standard deviation `jitter`.

    >>> from cubecut import exact
    >>> starting_network(exact.solve("P12").network, n=3, hidden=3).b1.tolist()
    [4.0, -4.0, -4.0]
    """
    begun = Source(None if source is None else as_layered(source))
    n = require_integer("n", begun.layout.n if begun.layout and n is None else n, 1)
    if hidden is None:
        hidden = max(1, begun.layout.width) if begun.layout else n
    hidden = require_integer("the number of hidden units", hidden, 1, MAX_W1_UNITS)
    recipe = Recipe.of(begun.network, Layout(n, hidden, activation=begun.activation), options)
    return network_view(recipe.layout.network(recipe.draw(rng)))
