"""Where the batch normalisations of a state dict act: on the ``sums`` or ``inputs`` of a layer."""

from collections.abc import Sequence

from cubecut.exact.models.weights.chains import Norms, Parts, activation_of
from cubecut.exact.models.weights.layer_order import Order, gap_between, numbers_in
from cubecut.runtime.errors import BadInput, argument, brief
from cubecut.runtime.options import ModelOptions

Place = tuple[str, str]


def norms_in(parts: Parts, order: Order, model_options: ModelOptions) -> Norms:
    """A place in a container, or in the option `layers`, settles it. A name alone may not."""
    layers = [*order.trunk, *order.heads]
    places: dict[Place, str] = {}
    in_doubt = []
    for norm in (name for name, part in parts.items() if "running_mean" in part):
        if model_options.layers and norm in model_options.layers:
            place = _as_listed(norm, model_options.layers, order, model_options.activation)
        elif any(gap_between(norm, layer) for layer in layers):
            place = _by_position(norm, layers)
        else:
            place = _by_name(norm, parts, layers)
            if place[0] == "sums" and place[1] in order.trunk:
                in_doubt.append(norm)
        if places.setdefault(place, norm) != norm:
            raise BadInput(f"{brief(norm)} and {brief(places[place])} fit the same place")
    if in_doubt:
        before, after = (
            argument("layers", _spelled(order, places, activation_of(model_options), moved))
            for moved in ([], in_doubt)
        )
        raise BadInput(
            f"the weights do not say if {brief(in_doubt[0])} acts before or after the activation; "
            f"say which, as {before} or {after}"
        )
    return places


def _spelled(order: Order, places: Norms, activation: str, moved: Sequence[str]) -> str:
    """As the option `layers`, with the `moved` norms after the activation."""
    names = []
    for layer in (*order.trunk, *order.heads):
        norm = places.get(("sums", layer))
        following = [norm, activation if layer in order.trunk else None]
        if norm in moved:
            following.reverse()
        names += [places.get(("inputs", layer)), layer, *following]
    return ",".join(filter(None, names))


def _as_listed(norm: str, listed: Sequence[str], order: Order, activation: str | None) -> Place:
    layers = {*order.trunk, *order.heads}
    position = listed.index(norm)
    before = listed[position - 1] if position else None
    after = listed[position + 1] if position + 1 < len(listed) else None
    if before in order.heads or (before in layers and after == activation):
        return "sums", str(before)
    if after in layers and before in (None, activation):
        return "inputs", str(after)
    raise BadInput(
        f"in {argument('layers')}, {brief(norm)} must stand between a layer and the activation, "
        f"as in fc1,{norm},{activation or 'relu'},fc2"
    )


def _by_position(norm: str, layers: list[str]) -> Place:
    gaps = {gap: name for name in layers if (gap := gap_between(norm, name))}
    if -1 in gaps and 1 not in gaps:
        return "sums", gaps[-1]
    if 1 in gaps and -1 not in gaps:
        return "inputs", gaps[1]
    if min(gaps) > 0 and gaps[min(gaps)] == layers[0]:
        return "inputs", layers[0]
    raise _nowhere(norm)


def _by_name(norm: str, parts: Parts, layers: list[str]) -> Place:
    width = parts[norm]["running_mean"].size
    fitting = [("sums", name) for name in layers if len(parts[name]["weight"]) == width]
    if parts[layers[0]]["weight"].shape[1] == width:
        fitting.append(("inputs", layers[0]))
    if len(fitting) > 1 and numbers_in(norm):
        fitting = [p for p in fitting if p[0] == "sums" and numbers_in(p[1]) == numbers_in(norm)]
    if len(fitting) != 1:
        raise _nowhere(norm)
    return fitting[0]


def _nowhere(norm: str) -> BadInput:
    return BadInput(
        f"the weights do not tell where the batch normalisation {brief(norm)} acts; name it and "
        f"the activation in {argument('layers')}, as in fc1,{norm},relu,fc2"
    )
