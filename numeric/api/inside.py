"""Claims about the inside of a network: from a model and a concept to the claim."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from cubecut.exact import Network, Plane
from cubecut.exact.domains import Conditions
from cubecut.exact.files.any_target import is_file_name, parts_of
from cubecut.exact.files.for_models import Matching
from cubecut.exact.files.lines import Selection
from cubecut.exact.models.bit_orders import restated
from cubecut.exact.models.reading import Reading
from cubecut.exact.network_proofs.inside.places import Place
from cubecut.exact.notation.domains import domain_of, is_arithmetic
from cubecut.exact.notation.interchanges import interchange_target
from cubecut.exact.notation.samples import TaskLike, as_target, is_point_set
from cubecut.exact.notation.words import input_number
from cubecut.exact.targets.target import Target
from cubecut.numeric.api.networks import inputs_expected, is_series, reading_of
from cubecut.numeric.api.places import Inside, PlacesInside
from cubecut.numeric.inspection.inside import InsideClaim, InsideInspection, Swap, inspect_claim
from cubecut.numeric.inspection.separability import Separability
from cubecut.runtime.deadline import DEFAULT_TIME_LIMIT, Deadline
from cubecut.runtime.errors import BadInput, GaveUp, argument, brief, counted, require_integer
from cubecut.runtime.options import ModelOptions, TableOptions, takes_model_options

Other = tuple[dict[str, Any], dict[str, Any], Network, Target]


def inspect_inside(
    model: object,
    concept: TaskLike | None,
    inside: Inside | None,
    model_options: ModelOptions,
    table: TableOptions,
    n: int | None,
    time_limit: float | None,
) -> InsideInspection:
    """Without a place `inside`, it is about all that the outputs read."""
    if concept is None:
        raise BadInput(f"{argument('inside')} needs a target: the concept that is claimed there")
    reading = _reading_of(model, model_options, inputs_expected(model, concept, n, model_options))
    deadline = Deadline(time_limit)
    read = partial(_concept, reading, concept, Selection.of(table, n))
    target = read(model_options.domain)
    reading = _in_coding_of(reading, target)
    place, unit = Place.last(reading.network), None
    if inside is not None:
        place, unit = PlacesInside(model, reading, model_options, target.domain).of(inside)
    if unit is not None and not target.is_on_corners:
        raise BadInput(f"{target.name} holds points, and a claim about a unit is proved on corners")
    others = partial(_other_readings, reading, target, model_options.domain, read)
    return inspect_claim(reading, target, InsideClaim(place, unit), deadline, others)


@takes_model_options
def separability(
    network: object,
    target: TaskLike,
    *,
    inside: Inside | None = None,
    model_options: ModelOptions,
    time_limit: float | None = None,
) -> Separability:
    """Does some direction in a layer part the target? By default, in all that the outputs read.

    On corners that is proved for every input. On points it is decided exactly, for the hidden
    values as doubles. The model and `inside` are as for `inspect`.

    >>> separability(Network.of_weights([[1, 1]], [0], [1], 0), "P12")
    Separability(not linearly separable, as 3 of the samples prove)
    """
    found = inspect_inside(network, target, inside, model_options, TableOptions(), None, time_limit)
    if found.separability is None:
        raise BadInput(f"separability is about a layer, and {brief(inside)} is a unit")
    return found.separability


@takes_model_options
def interchange(
    model: object,
    target: str,
    /,
    *,
    inside: Inside,
    units: Iterable[int] | None = None,
    direction: Plane | Iterable[Any] | None = None,
    model_options: ModelOptions,
    readout: str | None = None,
    head: int | None = None,
    n: int | None = None,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    **concepts: str,
) -> InsideInspection:
    """Do some `units` of a layer, from 1, or a `direction` in it, carry a concept causally?

    The `proof` is that for every two inputs, giving that part its value at the second makes the
    network answer as the `target` does with each concept taken from the second. Each further
    keyword names a concept. `errors` counts the pairs at which that fails. The other arguments are
    those of `inspect`.

    >>> layers = {"0.weight": [[1, 1, 0], [0, 0, 1]], "0.bias": [-1, 0], "2.weight": [[1, 1]]}
    >>> interchange(layers, "z | x3", z="x1 & x2", inside=1, units=[1], activation="relu").proof
    Proof(proved)
    """
    whole = _reading_of(model, model_options, n)
    reading = whole.with_readout(readout, head)
    network, deadline = reading.network, Deadline(time_limit)

    def read(text: str | None) -> Target:
        has_classes = network.readout == "class"
        return interchange_target(
            target, concepts, _domain(text, network), network.outputs, has_classes
        )

    wanted, single = read(model_options.domain), _domain(model_options.domain, network)
    if reading.classes and reading.classes != tuple(range(len(reading.classes))):
        raise BadInput("for an interchange, the model's classes must be the numbers from 0")
    reading = reading.against(replace(wanted, domain=single))
    places = PlacesInside(model, reading, model_options, single)
    place, unit = places.of(inside)
    swap = _swap(place, single, unit, units, direction)
    with suppress(GaveUp):  # then no time is left to prove anything either
        places.require_same_swap(place, swap, whole.run, deadline)
    others = partial(_other_readings, reading, wanted, model_options.domain, read)
    return inspect_claim(reading, wanted, InsideClaim(place, swap=swap), deadline, others)


def _domain(text: str | None, network: Network) -> Conditions:
    return Conditions(network.n) if text is None else domain_of(text, network.n)


def _swap(place: Place, domain: Conditions, unit: int | None, units: Any, direction: Any) -> Swap:
    if sum(each is not None for each in (unit, units, direction)) != 1:
        raise BadInput("give either units or a direction, beside a layer as inside")
    if direction is None:
        given = units if np.iterable(units) else [unit or units]
        chosen = {
            require_integer(f"a unit of {place.name}", each, 1, place.width) for each in given
        }
        require_integer("the number of units", len(chosen), 1)
        return Swap(domain, units=tuple(sorted(chosen)))
    if isinstance(direction, Plane):
        direction = direction.w
    w = (
        Plane(direction.tolist() if hasattr(direction, "tolist") else direction, 0)
        .with_integers()
        .w
    )
    if len(w) != place.width or not any(w):
        raise BadInput(
            f"a direction in {place.name} has {counted(place.width, 'weight')}, not all 0"
        )
    return Swap(domain, w=w)


def _reading_of(model: object, model_options: ModelOptions, n: int | None) -> Reading:
    if is_series(model):
        raise BadInput("a claim about the inside is about one network, not a series")
    return reading_of(model, model_options, n).beyond_doubt()


def _concept(reading: Reading, source: Any, selection: Selection, domain: str | None) -> Target:
    """A concept has one output, and mostly names only a few of the inputs."""
    network, (first, *others) = reading.network, parts_of(source)
    if domain is None and _names_its_inputs(first):
        selection = replace(selection, n=selection.n or network.n)
    one_logit = Reading(replace(network.head(0), readout="logit"), input_names=reading.input_names)
    target = Matching(one_logit, selection, domain).target(source)
    if others or len(target.names) > 1:
        raise BadInput(f"a concept has one output, and {target.name} has {len(target.names)}")
    one_logit.against(target)
    if _names_its_inputs(first) and not is_arithmetic(first, _domain(domain, network)):
        _require_placed(target if domain is None else as_target(first, network.n), reading)
    if target.is_on_corners and not target.inputs_with_target(None):
        raise BadInput(f"{target.name} has no target at any input")
    return target


def _require_placed(target: Target, reading: Reading) -> None:
    """Names go by their order only if every input has one. Otherwise b & c would be x1 & x2."""
    known = {name.lower() for name in reading.input_names}
    names = [name for name in target.input_names if input_number(name) is None]
    unknown = [name for name in names if name.lower() not in known]
    if unknown and len(names) < target.n:
        raise BadInput(
            f"the model does not say which of its inputs {brief(unknown[0])} is; write the "
            f"concept in x1..x{target.n}"
        )


def _names_its_inputs(source: Any) -> bool:
    """As a formula or a name does. A truth table with more inputs would be another function."""
    if not isinstance(source, str) or is_file_name(source) or is_point_set(source):
        return False
    return not source.strip().startswith(("0x", "0b"))


def _in_coding_of(reading: Reading, target: Target) -> Reading:
    if reading.network.inputs or not target.coding:
        return reading
    network = replace(reading.network, inputs=target.coding)
    return replace(reading, network=network, assumed={**reading.assumed, "inputs": target.coding})


def _other_readings(
    reading: Reading, target: Target, domain: str | None, read: Any
) -> Iterator[Other]:
    """Each departs from one default."""
    network, assumed = reading.network, reading.assumed
    if "inputs" in assumed:
        other = network.coding.other
        yield {"inputs": network.inputs}, {"inputs": other}, replace(network, inputs=other), target
    if assumed.get("readout") == "logit" and reading.ending == "linear":
        yield {"readout": "logit"}, {"readout": "value"}, replace(network, readout="value"), target
    for rival in reading.departures:
        own = {rival.option: assumed[rival.option]}
        yield own, {rival.option: rival.value}, reading.network_of(rival), target
    orders = restated(domain, lambda text, _readout: read(text))
    if orders and orders.high_first:
        target = read(orders.high_first)
        yield {"domain": orders.domain}, {"domain": orders.high_first}, network, target
