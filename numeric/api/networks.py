"""Networks, from whatever holds one."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeGuard

from cubecut.exact import Network
from cubecut.exact.files.answers import is_network
from cubecut.exact.models.files.networks import network_file, run_file
from cubecut.exact.models.importing import import_model
from cubecut.exact.models.reading import Reading
from cubecut.exact.notation.domains import variables_of
from cubecut.exact.notation.samples import as_target
from cubecut.numeric.runs.run import Run
from cubecut.numeric.training.layout import Layout, as_trainable
from cubecut.numeric.training.source import Source
from cubecut.numeric.training.starts import Recipe, widths_kept
from cubecut.runtime.errors import BadInput, require_integer
from cubecut.runtime.files import PathLike
from cubecut.runtime.keywords import keywords_of, spreading
from cubecut.runtime.options import NO_OPTIONS, START, ModelOptions, Options, takes_model_options
from cubecut.runtime.seeds import Rng

_OF_A_START = [
    each.parameter()
    for each in keywords_of(Options, without=["second_head"])
    if each.help.panel == START
]


def reading_of(
    model: object, model_options: ModelOptions = NO_OPTIONS, expected_inputs: int | None = None
) -> Reading:
    if isinstance(model, str | os.PathLike):
        return network_file(model, model_options)
    if isinstance(model, Run):
        model = Reading(model.final, input_names=model.data.input_names)
    return import_model(model, model_options, expected_inputs)


def is_series(model: object) -> TypeGuard[Sequence[PathLike] | PathLike]:
    if isinstance(model, str | os.PathLike):
        return os.path.isdir(run_file(model))
    return (
        isinstance(model, list | tuple)
        and all(isinstance(each, str | os.PathLike) for each in model)
        and bool(model)
    )


def inputs_expected(
    model: object, target: object, n: int | None, model_options: ModelOptions
) -> int | None:
    """A live module does not say how many inputs it takes, and its target may."""
    first = model[0] if isinstance(model, list | tuple) and model else model
    if (
        n is None
        and target is not None
        and hasattr(first, "named_modules")
        and not variables_of(model_options.domain)
    ):
        with suppress(BadInput):
            return reading_of(target).network.n if is_network(target) else as_target(target).n
    return n


def run_behind(*models: object) -> Run | None:
    """The first of these that is a run, or was read from the file of one."""
    for model in models:
        if isinstance(model, Run):
            return model
        if isinstance(model, Reading) and model.saved_run:
            return Run.from_json(model.saved_run)
    return None


@takes_model_options
def as_network(model: object, *, n: int | None = None, model_options: ModelOptions) -> Network:
    """A model of any depth, with its weights as they are stored.

    `model` is a PyTorch module, state dict or checkpoint, a scikit-learn ``MLPClassifier`` or
    ``MLPRegressor``, a Keras model or the list from its ``get_weights()``, an ONNX model, our JSON
    as a dict, a `Network`, a `Run`, or the name of a file. Bare weights need their `activation`,
    and whatever else they leave open is asked for. `slope` is that of a leaky ReLU, and `epsilon`
    that of a batch norm. `layers` names those of a state dict in their order, and `layout` says
    whether units are the ``rows`` or ``columns`` of bare matrices. `inputs` (``pm1`` or ``01``) is
    the coding of corners that it was trained on. A model that takes tokens needs their `domain`,
    such as ``"a:13, b:13"``, and one that takes grids of any size needs the `shape` of one, such as
    ``"1x4x4"``. `n` is the number of inputs to try first, for a live module.

    >>> as_network({"0.weight": [[1, 1], [1, -1]], "2.weight": [[1, -2]]}, activation="relu")
    Network(2-2-1 relu)
    """
    return reading_of(model, model_options, n).without_target().network


@spreading("options", _OF_A_START, Options)
def starting_network(
    source: Network | None = None,
    *,
    n: int | None = None,
    hidden: int | tuple[int, ...] | None = None,
    rng: Rng = 0,
    options: Options,
) -> Network:
    """A network to train, with `n` inputs and `hidden` units, or a tuple of those for each layer.

    Without a `source`, every weight is uniform within +-`start_scale`. An exact source has its
    layers multiplied by `beta_hidden` (4) and `beta_output` (3); a trained one only if they are
    given. Added inputs get weight 0. Added units are idle: w = 0, no vote, and `idle_bias` times
    `beta_hidden` (4). Last, every weight gets normal noise with standard deviation `jitter`.

    >>> from cubecut import exact
    >>> starting_network(exact.solve("P12").network, n=3, hidden=3).b1.tolist()
    [4.0, -4.0, -4.0]
    """
    begun = Source(None if source is None else as_trainable(as_network(source), 1)[0])
    n = require_integer("n", begun.layout.n if begun.layout and n is None else n, 1)
    widths = replace(options, hidden=hidden).widths
    if widths is None:
        widths = widths_kept(begun.network) if begun.network else (n,)
    recipe = Recipe.of(begun.network, Layout(n, widths, activation=begun.activation), options)
    return recipe.layout.network(recipe.draw(rng))
