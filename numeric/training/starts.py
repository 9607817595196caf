"""Where training begins: at random, or at an exact or earlier network."""

from dataclasses import dataclass, replace

import numpy as np

from cubecut.exact import Network
from cubecut.exact.geometry.arrays import Floats
from cubecut.numeric.training.layout import Layout, parameters_of, widths_text
from cubecut.runtime.errors import (
    BadInput,
    argument,
    counted,
    require_integer,
)
from cubecut.runtime.options import MAX_WIDTH, Options
from cubecut.runtime.seeds import Rng, generator

BETA_HIDDEN, BETA_OUTPUT = 4.0, 3.0
MAX_PARAMETERS = 1 << 19


@dataclass(frozen=True)
class Recipe:
    """What the starts for all seeds share.

    A parameter is uniform within its `reach`, or as in `base` where that is NaN.
    """

    layout: Layout
    base: Floats
    reach: Floats
    jitter: float

    @classmethod
    def of(
        cls, source: Network | None, layout: Layout, options: Options, first_head: int = 0
    ) -> "Recipe":
        """The source's heads are placed from `first_head` on, and the others are their copies."""
        require_integer("the number of hidden units", layout.width, 1, MAX_WIDTH)
        require_integer("the number of weights", layout.size, 1, MAX_PARAMETERS)
        reach = options.start_scale * _usual_reach(layout)
        if source is None:
            if (options.beta_hidden, options.beta_output, options.idle_bias) != (None, None, -1):
                raise BadInput(
                    "the betas and the idle bias apply to a source, and this start is random"
                )
            return cls(layout, np.zeros(layout.size), reach, options.jitter)
        if options.start_scale != 1:
            raise BadInput(
                "the start scale applies to random starts; to shake a source, use jitter"
            )
        base = _padded(source, layout, options, first_head)
        reach[~np.isnan(base)] = np.nan
        return cls(replace(layout, inputs=source.inputs), base, reach, options.jitter)

    @property
    def is_random(self) -> bool:
        return bool(self.jitter or not np.isnan(self.reach).all())

    def draw(self, rng: Rng) -> Floats:
        random, parameters, is_given = generator(rng), self.base, np.isnan(self.reach)
        if not is_given.all():
            drawn = self.reach * random.uniform(-1, 1, len(parameters))
            parameters = np.where(is_given, parameters, drawn)
        if self.jitter:
            parameters = parameters + random.normal(0, self.jitter, len(parameters))
        return parameters


def trained_as(activation: str) -> str:
    """An exact network of steps is trained on sigmoids."""
    return "sigmoid" if activation == "step" else activation


def widths_kept(source: Network) -> tuple[int, ...]:
    """Its own, but a layer without units gets one."""
    return tuple(max(width, 1) for width in Layout.of(source).hidden)


def _usual_reach(layout: Layout) -> Floats:
    """1 for sigmoids. The others start as in PyTorch, within 1 / sqrt(what the unit reads)."""
    reach = np.ones(layout.size)
    if not layout.has_steps:
        for W, b in layout.hidden_weights(reach):
            W[:] = b[:] = 1 / np.sqrt(W.shape[1])
        reach[layout.hidden_size :] /= np.sqrt(layout.hidden[-1] + layout.n * layout.shortcuts)
    return reach


def _padded(source: Network, layout: Layout, options: Options, first_head: int) -> Floats:
    """NaN stands for a weight to draw."""
    own = Layout.of(source)
    _require_room(own, layout)
    beta_hidden, beta_output = options.beta_hidden, options.beta_output
    if source.has_only_steps:
        beta_hidden, beta_output = beta_hidden or BETA_HIDDEN, beta_output or BETA_OUTPUT
    if options.idle_bias != -1 and not layout.has_steps:
        raise BadInput("the idle bias is for sigmoids; other units are added at random")
    old, base = parameters_of(source), np.zeros(layout.size)
    layers = zip(layout.hidden_weights(base), own.hidden_weights(old), strict=True)
    for (W, b), (old_W, old_b) in layers:
        units, read = old_W.shape
        if layout.has_steps:
            b[units:] = options.idle_bias * (beta_hidden or BETA_HIDDEN)
        else:  # an idle ReLU would never get a gradient
            W[units:] = b[units:] = np.nan
        W[:units, :read] = old_W * (beta_hidden or 1)
        b[:units] = old_b * (beta_hidden or 1)
    heads = (np.arange(layout.outputs) - first_head) % own.outputs
    for part, given in zip(layout.weights(base)[2:], own.weights(old)[2:], strict=True):
        part[(slice(None), *map(slice, given.shape[1:]))] = given[heads] * (beta_output or 1)
    return base


def _require_room(own: Layout, layout: Layout) -> None:
    if own.n > layout.n:
        raise BadInput(
            f"the start has {counted(own.n, 'input')}, more than the target's {layout.n}"
        )
    has, wanted = widths_text(own.hidden), widths_text(layout.hidden)
    if len(own.hidden) != len(layout.hidden):
        raise BadInput(
            f"the start has {counted(len(own.hidden), 'hidden layer')}, so hidden cannot be "
            f"{wanted}; start from a run or a network with {len(layout.hidden)}"
        )
    if any(old > new for old, new in zip(own.hidden, layout.hidden, strict=True)):
        raise BadInput(f"the start has {has} hidden units, so hidden cannot be {wanted}")
    if own.outputs > layout.outputs:
        raise BadInput(
            f"the start has {own.outputs} outputs, and the target has {layout.outputs}; give a "
            f"target for each, or keep them with {argument('second_head', True)}"
        )
    if trained_as(own.activation) != layout.activation:
        raise BadInput(f"the start has {own.activation} units, so it cannot be {layout.activation}")
