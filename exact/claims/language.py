"""The language of claims. docs/claims.md describes it."""

import json
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from cubecut.exact.evidence.quantities import Bounds
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.function import BooleanFunction, parity
from cubecut.exact.geometry.numbers import exact_number
from cubecut.exact.geometry.plane import Plane, same_dimension
from cubecut.exact.models.bit_orders import restated
from cubecut.exact.models.reading import Reading
from cubecut.exact.networks.activations import ACTIVATIONS
from cubecut.exact.networks.documents import is_layered
from cubecut.exact.networks.network import Network
from cubecut.exact.notation import expressions
from cubecut.exact.notation.domains import target_within
from cubecut.exact.notation.functions import boolean_function
from cubecut.exact.notation.outputs import target_of
from cubecut.exact.notation.planes import planes_from_json, planes_of, read_equation
from cubecut.exact.solving.best import has_cut_number
from cubecut.exact.solving.solve import architecture_of, require_solvable
from cubecut.exact.targets.alignment import joined, named_like
from cubecut.exact.targets.labels import in_class_order
from cubecut.exact.targets.target import Target
from cubecut.proofs.checker.statement import MAX_PARITY_INPUTS
from cubecut.proofs.checker.widths.architecture import PLAIN, Architecture
from cubecut.runtime.errors import BadInput, argument, brief, naming, require_integer
from cubecut.runtime.files import parse_json

MAX_LENGTH = expressions.MAX_LENGTH + 400_000
QUANTITIES = ("S", "cut_number", "width", "max_edges_cut", "edges_cut")
PREDICATES = ("cuts", "admits_output", "computes")
_RELATIONS: dict[str, Callable[[int, int], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_SYMBOLS = str.maketrans({"≤": "<=", "≥": ">=", "≠": "!="})
_RELATION, _NUMBER = "|".join(_RELATIONS), "-?[0-9]{1,1000}"
_OPTION = re.compile(r"(?P<key>activation|shortcuts) ?= ?(?P<value>\S+)", re.IGNORECASE)
_PARITY = re.compile("['\"]?[Pp][0-9,]+")
_CLAIM = re.compile(
    rf"(?P<negated>not )?(?:(?P<left>{_NUMBER}) ?(?P<before>{_RELATION}) ?)?"
    rf"(?P<name>[a-z_]+) ?\((?P<arguments>.*)\)(?: ?(?P<after>{_RELATION}) ?(?P<right>{_NUMBER}))?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Names:
    """How the names in a claim are looked up. The command line adds files."""

    domain: str | None = None
    """The inputs that count in a claim about a network."""

    def is_file(self, text: str) -> bool:
        return False

    def architecture(self) -> dict[str, Any]:
        """What a width is about, as far as its claim does not say."""
        return {"activation": "step", "shortcuts": False}

    def outputs(self, text: str) -> Target:
        """All that it has."""
        return target_of(text)

    def function(self, text: str) -> BooleanFunction:
        return boolean_function(text)

    def planes(self, text: str, function: BooleanFunction) -> tuple[list[Plane], str]:
        """The planes, and in words how they were read."""
        raise BadInput(f"{brief(text)} is no list of planes, such as [x1 + x2 = 1, x1 + x2 = -1]")

    def target(self, text: str, outputs: int) -> Target:
        """For a network with that many outputs."""
        return target_of(text)

    def network(self, text: str) -> Reading | Any:
        """A layered network, or the fields of a threshold network."""
        if not text.startswith("{"):
            raise BadInput(
                f'{brief(text)} is no network, such as {{"W1": .., "b1": .., "w2": .., "b2": ..}}'
            )
        fields = json_in(text)  # a layered network's numbers are doubles, as in its file
        return Reading(Network.from_json(json.loads(text))) if is_layered(fields) else fields


@dataclass(frozen=True)
class Claim:
    """`subject` is a function, or the n of a cube. A predicate counts as 1 or 0."""

    text: str
    name: str
    subject: BooleanFunction | Target | int
    accepts: Callable[[int], bool]
    landmarks: tuple[int, ...]
    """The numbers at which `accepts` can change."""
    k: int = 0
    planes: tuple[Plane, ...] = ()
    steps: Network | None = None
    """The threshold network that the claim is about. Its units are the `planes`."""
    layered: Reading | None = None
    reading: str = ""
    architecture: Architecture = PLAIN

    def truth(self, bounds: Bounds) -> bool | None:
        """Whether the claim holds for all values within the bounds, or for none. Else None."""
        near = [mark + step for mark in self.landmarks for step in (-1, 0, 1)]
        values = [
            v for v in near if bounds.lower <= v and (bounds.upper is None or v <= bounds.upper)
        ]
        answers = {self.accepts(value) for value in (bounds.lower, *values)}
        return answers.pop() if len(answers) == 1 else None


def parse_claim(text: str, names: Names | None = None) -> Claim:
    text = " ".join(text.split())
    with naming(f"in the claim {brief(text)}"):
        require_integer("the length of a claim", len(text), 1, MAX_LENGTH)
        return _parse(text, names or Names())


def _parse(text: str, names: Names) -> Claim:
    match = _CLAIM.fullmatch(text.translate(_SYMBOLS))
    if not match:
        raise BadInput("expected a form such as S(4) == 4, or width(P123) <= 2")
    name = {known.lower(): known for known in QUANTITIES + PREDICATES}.get(match["name"].lower())
    if name is None:
        raise BadInput(f"{brief(match['name'])} is none of {', '.join(QUANTITIES + PREDICATES)}")
    if (name in QUANTITIES) != bool(match["before"] or match["after"]):
        raise BadInput(f"{name}(..) {'needs a' if name in QUANTITIES else 'takes no'} comparison")
    left, right = int(match["left"] or 0), int(match["right"] or 0)

    def accepts(value: int) -> bool:
        holds = name in QUANTITIES or value == 1
        holds &= not match["before"] or _RELATIONS[match["before"]](left, value)
        holds &= not match["after"] or _RELATIONS[match["after"]](value, right)
        return holds != bool(match["negated"])

    return Claim(
        text,
        name,
        accepts=accepts,
        landmarks=(left, right),
        **_subject(name, match["arguments"].strip(), names),
    )


def _subject(name: str, arguments: str, names: Names) -> dict[str, Any]:
    if names.domain is not None and name != "computes":
        raise BadInput(f"{argument('domain')} is for claims of the form computes(..)")
    if name == "S":
        return {"subject": parity(_count(arguments, "n", cube.MAX_INPUTS))}
    if name == "cut_number":
        return {"subject": _function(arguments, names)}
    if name == "width":
        return _width_subject(_arguments(arguments), names)
    if name == "max_edges_cut":
        *parts, last = _arguments(arguments)
        if parts and re.match("k ?=(?![=>])", parts[0]) and not re.match(" ?k ?=", last):
            last, *parts = *parts, last
        first, last = ",".join(parts).strip(), last.strip()
        if not first:
            raise BadInput("max_edges_cut takes two arguments, as in max_edges_cut(n=3, k=2)")
        if len(parts) > 1 and "=" not in last:
            raise BadInput("after a name with commas, write the number of planes as k=..")
        is_cube = re.fullmatch("n ?=(?![=>]).*|-?[1-9][0-9]*|0", first)
        subject = _count(first, "n", MAX_PARITY_INPUTS) if is_cube else _function(first, names)
        k = _count(last, "k", 1 << 20)
        if is_cube and k > 1:
            require_integer("n, for more than one plane,", subject, 1, cube.MAX_INPUTS)
        return {"subject": subject, "k": k}
    given, *parts = _arguments(arguments)
    if not parts:
        raise BadInput("two arguments are needed: the planes or network, and the function")
    given = given.strip()
    network = names.network(given) if name == "computes" else None
    if names.domain is not None and not isinstance(network, Reading):
        network = Reading(_as_steps(network, 1))
    if isinstance(network, Reading):
        return _held_against(network, _target_texts(parts), names)
    function = _function(",".join(parts), names)
    if name == "computes":
        steps = _as_steps(network, function.n)
        same_dimension(steps.planes, function.n)
        return {"subject": function, "planes": steps.planes, "steps": steps}
    reading = ""
    if "{" in given[:3]:
        planes = planes_from_json(json_in(given))
    elif given.startswith("[") and given.endswith("]"):
        equations = [read_equation(part) for part in re.split("[,;]", given[1:-1])]
        planes, _ = planes_of(equations, function.input_names)
    else:
        planes, reading = names.planes(given, function)
    same_dimension(planes, function.n)
    return {"subject": function, "planes": tuple(planes), "reading": reading}


def _width_subject(parts: list[str], names: Names) -> dict[str, Any]:
    stated: dict[str, Any] = {}
    while len(parts) > 1 and (option := _OPTION.fullmatch(parts[-1].strip())):
        key, value = option["key"].lower(), _unquoted(option["value"]).lower()
        if key in stated:
            raise BadInput(f"{key} is given twice")
        stated[key] = {"true": True, "false": False}.get(value, value)
        parts = parts[:-1]
    for word in {part.strip().lower() for part in parts[1:]} & {*ACTIVATIONS, "shortcuts"}:
        meant = "shortcuts=true" if word == "shortcuts" else f"activation={word}"
        raise BadInput(f"{word} is no target; write {meant} after the targets")
    architecture = architecture_of(**names.architecture() | stated)
    target = joined(list(map(names.outputs, _target_texts(parts))))
    require_solvable(target, architecture)
    subject = target.functions[0] if has_cut_number(target, architecture) else target
    return {"subject": subject, "architecture": architecture}


def _as_steps(fields: Any, n: int) -> Network:
    """From W1, b1, w2 and b2, over -1/+1 inputs. `n` is for a network without units."""
    stated = Network.from_json(fields, "step", n)
    if not (stated.has_short_form and set(stated.activations) <= {"step", "sigmoid"}):
        raise BadInput(f"these weights are for a {stated.name} network, not for steps from 0 to 1")
    return Network.of_planes(stated.planes, stated.output, stated.n)


def _held_against(given: Reading, texts: list[str], names: Names) -> dict[str, Any]:
    """The target ignores the network's further inputs."""
    n, outputs = given.network.n, given.network.outputs
    each = outputs if len(texts) == 1 else 1

    def on_the_cube(parts: list[Any]) -> Target:
        found = (part if isinstance(part, Target) else names.target(part, each) for part in parts)
        return named_like(joined(list(found)), given.input_names)

    def on_domain(domain: str, readout: str | None) -> Target:
        parts = [names.target(text, each) if names.is_file(text) else text for text in texts]
        found = target_within(parts, domain, n, outputs, on_the_cube, readout, given.classes)
        return in_class_order(found, given.classes)

    if names.domain is None:
        target = on_the_cube(texts)
        target = target.with_inputs(max(n, target.n))
        target = target.in_coding(Coding.SIGNS)  # claims assume that, even of a table in 0/1
        target = in_class_order(target, given.classes)
    else:
        target = on_domain(names.domain, given.network.readout)
    reading = given.against(target, restated=restated(names.domain, on_domain))
    notes = " ".join(reading.remarks)
    return {"subject": target, "layered": reading, "reading": notes}


def _target_texts(parts: list[str]) -> list[str]:
    """A bare number goes on with the name before it, as in P1,2,10."""
    texts: list[str] = []
    for part in (part.strip() for part in parts):
        if texts and re.fullmatch("[0-9]*['\"]?", part) and _PARITY.fullmatch(texts[-1]):
            texts[-1] += f",{part}"
        else:
            texts.append(part)
    return list(map(_unquoted, texts))


def _count(text: str, name: str, most: int) -> int:
    match = re.fullmatch(f"(?:{name} ?= ?)?(-?[0-9]{{1,18}})", text)
    if not match:
        raise BadInput(f"{name} must be a whole number, not {brief(text)}")
    return require_integer(name, int(match[1]), 1, most)


def _arguments(text: str) -> list[str]:
    """Split at the commas outside all brackets. A name like P1,2,10 comes in parts."""
    depth, commas = 0, [-1]
    for position, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth == 0:
            commas.append(position)
    return [text[start + 1 : end] for start, end in pairwise([*commas, len(text)])]


def _function(text: str, names: Names) -> BooleanFunction:
    return names.function(_unquoted(text))


def _unquoted(text: str) -> str:
    quoted = re.fullmatch(r"""(['"])(.*)\1""", text.strip())
    return quoted[2] if quoted else text.strip()


def json_in(text: str) -> Any:
    return parse_json(text, parse_float=exact_number)
