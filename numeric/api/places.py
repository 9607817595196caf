"""From what a user calls a layer or a unit, to its place in the network."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from cubecut.exact.domains import Domain
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.models.live import PRECISIONS, LiveModel
from cubecut.exact.models.pytorch.parts import (
    name_of_part,
    outputs_of_part,
    outputs_with_swap,
    part_names,
)
from cubecut.exact.models.reading import Reading
from cubecut.exact.network_proofs.inside.places import Place
from cubecut.numeric.inspection.inside import Swap
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, argument, brief, listed, require_integer
from cubecut.runtime.options import ModelOptions

Inside = Any
"""A hidden layer's number, ``"2.6"``, a module's part or its name, or one of those and a unit."""
_NUMBERS = re.compile(r"\s*([0-9]{1,9})(?:\.([0-9]{1,9}))?\s*")
_ROWS, _ALLOWANCE, _MOST_NAMED = 256, 256, 12


class PlacesInside:
    """Those of a model, whose `reading` has its coding settled."""

    def __init__(
        self, model: object, reading: Reading, model_options: ModelOptions, domain: Domain
    ) -> None:
        self.model, self.reading, self.options, self.domain = model, reading, model_options, domain
        self.names = part_names(model)

    def of(self, inside: Inside) -> tuple[Place, int | None]:
        """Also the unit, from 1, if it names one."""
        layer, unit = self._divided(inside)
        place = self._layer(layer)
        if unit is not None:
            unit = require_integer(f"the unit of {place.name}", unit, 1, place.width)
        return place, unit

    def require_same_swap(self, place: Place, swap: Swap, live: object, deadline: Deadline) -> None:
        """A part may give a layer's values to only some of their readers, as on one branch.

        `live` runs the module with all of its outputs.
        """
        if place.given_name is None:
            return
        assert isinstance(live, LiveModel)
        coding = self.reading.network.coding
        whole = replace(place, network=replace(live.network, inputs=coding, readout="logit"))
        swapped = whole.built_for(swap.stated_at(whole), deadline)
        P = swap.projection(place.width)
        forward = partial(outputs_with_swap, self.model, place.given_name, self.options, P)
        random = np.random.default_rng(0)
        X = coding.rows(self.domain.sample(_ROWS, random))
        pairs = X[random.integers(len(X), size=(_ROWS, 2))].reshape(_ROWS, -1)
        try:
            replace(live, network=swapped, forward=forward)(pairs)
        except BadInput as error:
            raise BadInput(
                f"changing what {place.given_name!r} gives does not act on the module as changing "
                f"{replace(place, given_name=None)} does; name the part that all later ones read, "
                "or give a hidden layer by its number"
            ) from error

    def _divided(self, inside: Inside) -> tuple[Any, Any]:
        if isinstance(inside, tuple | list) and len(inside) == 2:
            return inside[0], inside[1]
        if isinstance(inside, float):  # 2.1 and 2.10 are one number
            raise BadInput(f'give a unit as text, as {argument("inside")}"{inside}"')
        if not isinstance(inside, str):
            return inside, None
        numbers = _NUMBERS.fullmatch(inside)
        if inside in self.names:
            if numbers and self._is_another(inside, numbers):
                raise BadInput(
                    f"{brief(inside)} names a part of the module, and also another hidden layer or "
                    "unit; give the part itself, or whole numbers as 2 or (2, 6)"
                )
            return inside, None
        if numbers:
            return int(numbers[1]), numbers[2] and int(numbers[2])
        name, _, unit = inside.rpartition(".")
        return (name, int(unit)) if name in self.names and unit.isdecimal() else (inside, None)

    def _is_another(self, name: str, numbers: re.Match[str]) -> bool:
        network = self.reading.network
        if not 1 <= int(numbers[1]) <= len(network.hidden_numbers):
            return False
        hidden = Place.hidden(network, int(numbers[1]))
        return bool(numbers[2]) or hidden != replace(self._named(name), given_name=None)

    def _layer(self, layer: Any) -> Place:
        if isinstance(layer, Integral):
            return Place.hidden(self.reading.network, layer)
        name = layer if isinstance(layer, str) else name_of_part(self.model, layer)
        if name in self.names:
            return self._named(name)
        known = f", or one of {listed(self.names[:_MOST_NAMED])}" if self.names else ""
        raise BadInput(
            f"{argument('inside')} takes a hidden layer as 2, or its unit as 2.6{known}; "
            f"not {brief(layer)}"
        )

    def _named(self, name: str) -> Place:
        """The part is run, and must give just what one layer of our reading holds, in its order."""
        network = self.reading.network
        X = network.coding.rows(self.domain.sample(_ROWS, np.random.default_rng(0)))
        theirs = outputs_of_part(self.model, name, self.options, X)
        found = [place for place in self._candidates() if self._gives(place, X, theirs)]
        found = [place for place in found if place.hidden_layer] or found
        if len(found) != 1:
            cause = "could be several layers" if found else "is no inner layer"
            raise BadInput(
                f"what {brief(name)} gives {cause} of the network as it was read; name another "
                "part, or give a hidden layer by its number"
            )
        return replace(found[0], given_name=name)

    def _candidates(self) -> Iterator[Place]:
        network = self.reading.network
        for number, layer in enumerate(network.layers[:-1], 1):
            yield Place(network, (number,))
            if layer.activation != "linear":
                yield Place(network, (number,), are_sums=True)

    def _gives(self, place: Place, X: Floats, theirs: Floats) -> bool:
        if place.width != theirs.shape[1]:
            return False
        precision = min(_ALLOWANCE * PRECISIONS[self.reading.number_format or "float32"], 0.05)
        return bool(abs(place.at(X) - theirs).max() <= precision * abs(theirs).max())
