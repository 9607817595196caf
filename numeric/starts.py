"""Where training begins: at random, or at an exact or earlier network."""

from dataclasses import dataclass

import numpy as np

from cubecut.exact import ThresholdNetwork
from cubecut.numeric.network import MAX_HIDDEN, Network
from cubecut.runtime.errors import (
    BadInput,
    counted,
    require_finite,
    require_integer,
    require_positive,
)
from cubecut.runtime.seeds import Rng, generator

BETA_HIDDEN, BETA_OUTPUT = 4.0, 3.0


def starting_network(
    source: ThresholdNetwork | Network | None = None,
    *,
    n: int | None = None,
    hidden: int | None = None,
    start_scale: float = 1.0,
    beta_hidden: float | None = None,
    beta_output: float | None = None,
    idle_bias: float = -1.0,
    jitter: float = 0.0,
    rng: Rng = 0,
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
    betas = {"beta_hidden": beta_hidden, "beta_output": beta_output}
    recipe = Recipe.of(
        source, n, hidden, start_scale=start_scale, idle_bias=idle_bias, jitter=jitter, **betas
    )
    return recipe.draw(rng)


@dataclass(frozen=True)
class Recipe:
    """What the starts for all seeds share. `scale` is None unless they are random."""

    base: Network
    scale: float | None
    jitter: float

    @classmethod
    def of(
        cls,
        source: ThresholdNetwork | Network | None,
        n: int | None,
        hidden: int | None,
        *,
        beta_hidden: float | None,
        beta_output: float | None,
        jitter: float,
        start_scale: float = 1.0,
        idle_bias: float = -1.0,
    ) -> "Recipe":
        require_positive("the start scale", start_scale, or_zero=True)
        require_positive("the jitter", jitter, or_zero=True)
        require_finite("the idle bias", idle_bias)
        for name, beta in (("beta-hidden", beta_hidden), ("beta-output", beta_output)):
            if beta is not None:
                require_positive(name, beta)
        n = require_integer("n", source.n if source and n is None else n, 1)
        if hidden is None:
            hidden = max(1, source.width) if source else n
        require_integer("the number of hidden units", hidden, 1, MAX_HIDDEN)
        if source is None and (beta_hidden, beta_output, idle_bias) != (None, None, -1):
            raise BadInput(
                "the betas and the idle bias apply to a source, and this start is random"
            )
        if source is not None and start_scale != 1:
            raise BadInput(
                "the start scale applies to random starts; to shake a source, use jitter"
            )
        if source is None:
            zeros = np.zeros(hidden)
            return cls(Network(np.zeros((hidden, n)), zeros, zeros, 0.0), start_scale, jitter)
        return cls(_padded(source, n, hidden, beta_hidden, beta_output, idle_bias), None, jitter)

    def draw(self, rng: Rng) -> Network:
        random, parameters = generator(rng), self.base.parameters
        if self.scale is not None:
            parameters = self.scale * random.uniform(-1, 1, len(parameters))
        if self.jitter:
            parameters += random.normal(0, self.jitter, len(parameters))
        return self.base.with_parameters(parameters)


def _padded(
    source: ThresholdNetwork | Network,
    n: int,
    hidden: int,
    beta_hidden: float | None,
    beta_output: float | None,
    idle_bias: float,
) -> Network:
    if source.n > n:
        raise BadInput(f"the start has {counted(source.n, 'input')}, more than the target's {n}")
    if source.width > hidden:
        raise BadInput(f"the start has {source.width} hidden units, so hidden cannot be {hidden}")
    idle = idle_bias * (beta_hidden or BETA_HIDDEN)
    if isinstance(source, ThresholdNetwork):
        beta_hidden, beta_output = beta_hidden or BETA_HIDDEN, beta_output or BETA_OUTPUT
        fields = source.to_json() | {"inputs": "pm1"}
        if not source.width:
            fields |= {"W1": [[0]], "b1": [idle / beta_hidden], "w2": [0]}
        source = Network.from_json(fields)
    added = hidden - source.width
    return Network(
        np.pad(source.W1, [(0, added), (0, n - source.n)]) * (beta_hidden or 1),
        np.append(source.b1 * (beta_hidden or 1), [idle] * added),
        np.pad(source.w2, (0, added)) * (beta_output or 1),
        source.b2 * (beta_output or 1),
        source.inputs,
        source.activation,
    )
