"""A claim about the inside of a network is the claim that another network is right.

That network is built here, as a certificate would state it. It ends in one unit or in a direction,
or it runs the network on two inputs and hands some values from the second run to the first.
"""

from collections.abc import Callable
from dataclasses import dataclass

from cubecut.proofs.checker.fields import (
    Json,
    MalformedCertificate,
    digest,
    integer,
    integers,
    record,
    tag,
    within_limit,
)
from cubecut.proofs.checker.networks.network import MAX_WEIGHTS, Network

_KEYS = {
    "unit": (["unit"], []),
    "direction": (["w", "b"], ["sums"]),
    "values": ([], ["sums"]),
    "interchange": ([], ["sums", "units", "w"]),
}
_OF_SUMS = ("from", "W", "b", "denominator", "norm", "products")
_OF_AN_ACTIVATION = ("activation", "slope", "groups", "auxiliary")
_MOST_NAMED, _LONGEST_DIRECTION = 12, 100


@dataclass(frozen=True)
class Inside:
    """What stands in the `layers`, joined, where 0 is the inputs: their values, or their sums.

    `stated` is the network that is built, and `subject` names in words what it is to show.
    """

    about: str
    layers: list[int]
    stated: Json
    subject: str

    @classmethod
    def read(cls, value: Json, network: Network) -> "Inside":
        about = tag(value, "inside", "about", _KEYS)
        keys, optional = _KEYS[about]
        record(value, "inside", ["about", "layers", *keys], optional)
        if value.get("sums", True) is not True:
            raise MalformedCertificate("sums must be true or absent")
        numbers = integers(value["layers"], "layers")
        is_single = about in ("unit", "interchange") or "sums" in value
        integer(len(numbers), "the number of layers inside", 1, 1 if is_single else None)
        for number in numbers:
            integer(number, "a layer inside", int(is_single), len(network.layers) - 1)
        width = sum(network.widths[number] for number in numbers)
        names = " and ".join(_name_of(number, network) for number in numbers)
        place = f"the {'sums' if 'sums' in value else 'values'} of {names}"
        if about == "unit":
            unit = integer(value["unit"], "the unit", 1, width)
            subject = f"the sum of unit {unit} of {names}"
        elif about == "interchange":
            subject = _part_in_words(value, width, place)
        elif about == "direction":
            w, b = integers(value["w"], "w", width), integer(value["b"], "b")
            subject = f"{_form_in_words(w, b)}, where h is {place},"
        else:
            subject = place
        return cls(about, numbers, built(network.stated, network.n, value), subject)


def built(network: Json, n: int, inside: Json) -> Json:
    """For fields whose form has been checked. Of a layer, only what gives its values is kept."""
    layers = [_with_keys(layer, _OF_SUMS + _OF_AN_ACTIVATION) for layer in network["layers"]]
    widths = [n, *(len(layer["b"]) for layer in layers)]
    if inside["about"] == "interchange":
        layers, readout = _interchanged(layers, widths, inside), network["readout"]
    else:
        layers, readout = _ending_inside(layers, widths, inside), "logit"
    return {"inputs": network["inputs"], "readout": readout, "layers": layers}


def _ending_inside(layers: list[Json], widths: list[int], inside: Json) -> list[Json]:
    """In one unit's sum, or in a direction. Where none is stated, its weights are all 0."""
    numbers = inside["layers"]
    kept = layers[: max(numbers)]
    if inside["about"] == "unit":
        return [*kept[:-1], _one_unit(_sums_of(kept[-1]), inside["unit"] - 1)]
    if "sums" in inside:
        kept[-1] = _sums_of(kept[-1]) | {"auxiliary": True}
    w = inside.get("w", [0] * sum(widths[number] for number in numbers))
    last = {"from": numbers, "W": [w], "b": [inside.get("b", 0)], "denominator": 1}
    return [*kept, last | {"activation": "linear"}]


def _with_keys(layer: Json, keys: tuple[str, ...]) -> Json:
    return {key: layer[key] for key in keys if key in layer}


def _sums_of(layer: Json) -> Json:
    return _with_keys(layer, _OF_SUMS) | {"activation": "linear"}


def _one_unit(layer: Json, unit: int) -> Json:
    own = layer | {key: [layer[key][unit]] for key in ("W", "b", "products") if key in layer}
    if norm := layer.get("norm"):
        own["norm"] = norm | {key: [norm[key][unit]] for key in ("variances", "shifts")}
    return own


def _interchanged(layers: list[Json], widths: list[int], inside: Json) -> list[Json]:
    """Layers 1 to k run on the second input, the next k on the first, and one more joins them.

    All later layers read that one in place of layer k, and the first run's for anything earlier.
    """
    (k,) = inside["layers"]
    run, ending = layers[:k], {"activation": "linear", "auxiliary": True}
    if "sums" in inside:
        ending = _with_keys(run[-1], _OF_AN_ACTIVATION)
        run[-1] = _sums_of(run[-1]) | {"auxiliary": True}

    def in_the_first_run(source: int) -> int:
        return source + k + (source >= k) if source else 0

    second = [_moved(layer, widths, lambda source: source, is_second=True) for layer in run]
    first = [_moved(layer, widths, in_the_first_run) for layer in [*run, *layers[k:]]]
    joining = _joining(inside, widths[k]) | {"from": [2 * k, k]} | ending
    return [*second, *first[:k], joining, *first[k:]]


def _moved(
    layer: Json, widths: list[int], moved: Callable[[int], int], *, is_second: bool = False
) -> Json:
    """It reads one half of twice as many inputs. A layer with products reads no inputs."""
    sources, n = layer["from"], widths[0]
    rows = layer["W"]
    if 0 in sources:
        start = sum(widths[source] for source in sources[: sources.index(0)])
        gap = start if is_second else start + n
        rows = [[*row[:gap], *[0] * n, *row[gap:]] for row in rows]
    return layer | {"from": list(map(moved, sources)), "W": rows}


def _joining(inside: Json, width: int) -> Json:
    """With h from the first run and g from the second, it gives (I - P) h + P g.

    P keeps the chosen units, or projects on the direction w: then it is w w^T / (w . w).
    """
    within_limit(2 * width * width, MAX_WEIGHTS, "the number of weights that join the two runs")
    places = range(width)
    if "w" in inside:
        w = inside["w"]
        denominator, P = sum(entry * entry for entry in w), [[a * b for b in w] for a in w]
    else:
        chosen = set(inside["units"])
        denominator, P = 1, [[int(i == j and i + 1 in chosen) for j in places] for i in places]
    W = [[denominator * (i == j) - P[i][j] for j in places] + P[i] for i in places]
    return {"W": W, "b": [0] * width, "denominator": denominator}


def _name_of(number: int, network: Network) -> str:
    if number in network.hidden:
        return f"hidden layer {network.hidden.index(number) + 1}"
    return f"the auxiliary layer {number} of its {len(network.layers)}" if number else "the inputs"


def _part_in_words(fields: Json, width: int, place: str) -> str:
    if ("units" in fields) == ("w" in fields):
        raise MalformedCertificate("an interchange has either units or w")
    if "w" in fields:
        w = integers(fields["w"], "w", width)
        if not any(w):
            raise MalformedCertificate("a direction needs a weight that is not 0")
        text = ", ".join(map(str, w))
        direction = text if len(text) <= _LONGEST_DIRECTION else f"SHA-256 {digest(w)[:16]}.."
        return f"the component of {place} along the direction ({direction})"
    units = sorted(
        {integer(unit, "a unit", 1, width) for unit in integers(fields["units"], "units")}
    )
    integer(len(units), "the number of units", 1)
    if len(units) > _MOST_NAMED:
        return f"{len(units)} entries (SHA-256 {digest(units)[:16]}..) of {place}"
    return f"{'entry' if len(units) == 1 else 'entries'} {', '.join(map(str, units))} of {place}"


def _form_in_words(w: list[int], b: int) -> str:
    terms = [f"{weight} h{j}" for j, weight in enumerate(w, 1) if weight]
    if len(terms) > _MOST_NAMED:
        return f"a linear form in h (SHA-256 {digest([*w, b])[:16]}..)"
    return " + ".join([*terms, str(b)]).replace("+ -", "- ")
