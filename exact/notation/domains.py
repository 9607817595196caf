"""A domain from its text, and a target on it."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np

from cubecut.exact.domains import Condition, Conditions, Cube, Rows, Variable
from cubecut.exact.geometry.arrays import Signs
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.notation import arithmetic
from cubecut.exact.notation.grammar import located, parse_arithmetic
from cubecut.exact.targets.alignment import joined
from cubecut.exact.targets.gates import Gates, Sum, ThresholdCircuit
from cubecut.exact.targets.labels import of_classes
from cubecut.exact.targets.oracles import Answers, Arithmetic
from cubecut.exact.targets.rows import as_corners, on_rows, stacked
from cubecut.exact.targets.target import Column, Rule, Target, count_text
from cubecut.proofs.checker.networks.domain import MAX_COEFFICIENT, MAX_CONDITIONS, MAX_ENTRIES
from cubecut.proofs.checker.outputs import MAX_INPUTS, MAX_OUTPUTS
from cubecut.runtime.errors import BadInput, brief, counted, listed, naming, require_integer

MAX_LISTED, _MOST_ENTRIES, _LONGEST_TEXT = 1 << 20, 1 << 26, 100_000
_SAMPLED = 1024
_NAMED_TARGET = re.compile(r"\s*(P[0-9][0-9, ]*$|0[xb]|\w+\s*:|[\[{])")


@contextmanager
def reading_text(what: str, text: str) -> Iterator[None]:
    with naming(f"{what} {brief(text)}"):
        require_integer("its length", len(text), 1, _LONGEST_TEXT)
        try:
            yield
        except RecursionError:
            raise BadInput("it is nested too deeply") from None


def variables_of(text: str | None) -> tuple[Variable, ...]:
    """They fill the inputs in their order."""
    if text is None:
        return ()
    variables: list[Variable] = []
    with reading_text("the domain", text):
        for part in parse_arithmetic(text, "domain").find_data("variable"):
            name, size, *bits = map(str, part.children)
            if name in ("sum", *(each.name for each in variables)) or re.fullmatch("x[0-9]+", name):
                raise BadInput(f"the name {name} is taken; choose another")
            first = sum(each.size for each in variables)
            require_integer(f"the size of {name}", int(size), 1, MAX_INPUTS - first)
            order = bits[1] if bits[1:] else "low"
            if order not in ("low", "high"):
                raise BadInput(f"the first bit of {name} is low or high, not {brief(order)}")
            kind = "bits" if bits else "token"
            variables.append(Variable(name, kind, int(size), first, order == "high"))
    return tuple(variables)


def with_high_bits_first(text: str) -> str:
    """The same domain, with the highest bit first in each number whose order it leaves open.

    >>> with_high_bits_first("a:4bits, b:4bits:low, a < b")
    'a:4bits:high, b:4bits:low, a < b'
    """
    return re.sub(r"(:\s*[0-9]+\s*bits?)\b(?!\s*:)", r"\1:high", text)


def tokens_of(text: str | None) -> tuple[Variable, ...]:
    """Its variables, if all of them are tokens."""
    variables = variables_of(text)
    return variables if all(each.kind == "token" for each in variables) else ()


def domain_of(text: str, n: int) -> Conditions:
    """For a network with n inputs.

    >>> domain_of("a:13, b:13", 26).size, domain_of("1 <= sum <= 2", 24).size
    (169, 300)
    """
    variables = variables_of(text)
    with reading_text("the domain", text):
        filled = sum(variable.size for variable in variables)
        if variables and filled != n:
            raise BadInput(f"its variables fill {filled} inputs, and the network has {n}")
        has_tokens = any(variable.kind == "token" for variable in variables)
        coding = Coding.BITS if has_tokens else Coding.SIGNS
        require_integer("the number of inputs", n, 1, MAX_INPUTS)
        domain = Conditions(n, coding, variables, text=" ".join(text.split()))
        parts: list[Any] = parse_arithmetic(text, "domain").children
        found = [each for part in parts for each in _conditions(part, domain)]
        require_integer(
            "the number of its parts", len(found) + len(variables), 0, MAX_CONDITIONS - 2
        )
        domain = replace(domain, conditions=tuple(found))
        if not domain.size:
            raise BadInput("no input meets its conditions")
    return domain


def _conditions(tree: Any, domain: Conditions) -> Iterator[Condition]:
    if tree.data == "both":
        yield from (each for part in tree.children for each in _conditions(part, domain))
    elif tree.data == "comparison":
        chain, place = [], located(tree.children[1])
        for left, relation, right in arithmetic.comparisons(tree):
            gates = Gates(domain.n)
            sides = [arithmetic.as_sum(side, domain, gates) for side in (left, right)]
            excess = Sum.of(zip((1, -1), sides, strict=True))
            if relation == "!=" or any(layer for layer, _ in excess.weights):
                raise BadInput(f"{place} gives no linear condition")
            if _has_negative_bound(*sides):
                raise BadInput(
                    f"the condition with {place} has a bound below 0. A domain holds corners only, "
                    "no real ranges, and its conditions count each input as 0 or 1"
                )
            chain.append(_condition(excess, relation, domain.n))
        if all(condition.is_always_met for condition in chain):
            raise BadInput(
                f"every corner meets the condition with {place}. A domain holds corners only, no "
                "real ranges; if you mean the corners, leave it out"
            )
        yield from chain
    elif tree.data != "variable":
        raise BadInput(
            "each part must be a variable, as a:13 or a:8bits, or a condition, as sum <= 3"
        )


def _condition(excess: Sum, relation: str, n: int) -> Condition:
    w = tuple(excess.weights.get((0, j), 0) for j in range(n))
    require_integer("a weight in a condition", max(map(abs, w)), 0, MAX_COEFFICIENT)
    least = excess.least if "<" in relation else int(relation == ">")
    most = excess.most if ">" in relation else -int(relation == "<")
    return Condition(w, least - excess.constant, most - excess.constant)


def _has_negative_bound(*sides: Sum) -> bool:
    """On a sum that is never negative, as in ``-1 < x1``. Real or -1/+1 inputs are meant then."""
    bound, value = sorted(sides, key=lambda side: len(side.weights))
    return not bound.weights and bound.constant < 0 <= value.least


def is_small(domain: Conditions, outputs: int) -> bool:
    size = domain.size
    return size <= MAX_LISTED and size * domain.n <= _MOST_ENTRIES and size * outputs <= MAX_ENTRIES


def is_arithmetic(source: object, domain: Conditions) -> bool:
    """Otherwise it is a target as on the whole cube."""
    if isinstance(source, str):
        has_numbers = bool(domain.variables) or bool(re.search(r"\bsum\b", source))
        return has_numbers and not _NAMED_TARGET.match(source)
    return callable(source) and not hasattr(source, "free_symbols") and not hasattr(source, "table")


def arithmetic_target(
    source: str | Callable[..., Any],
    domain: Conditions,
    outputs: int,
    readout: str | None = None,
    labels: Sequence[object] = (),
) -> Target:
    """For a network with that many outputs, whose classes may have `labels`.

    A number is a class if there are tokens or labels, or the readout is ``class``. Otherwise it is
    binary digits.
    """
    is_class = bool(domain.tokens or labels) or readout == "class"
    classes = labels or range(max(outputs, 2) if is_class else 0)
    if not isinstance(source, str):
        name = getattr(source, "__name__", "<lambda>").replace("<lambda>", "the callable")
        values = _answers_of(source, domain, outputs)
        if len(classes) == 2 and all(isinstance(v, bool | np.bool_ | None) for v in values.flat):
            outputs, classes = 1, ()
        return _of_values(values, name, domain, outputs, classes)
    name = " ".join(source.split())
    with reading_text("the target", name):
        tree = parse_arithmetic(name)
        if arithmetic.is_truth_value(tree):
            outputs, classes = 1, ()
        formula = arithmetic.Formula(tree, domain)
        if is_small(domain, outputs):
            values = formula.at(domain.corners(domain.whole)).astype(object)
            target = _of_values(values, name, domain, outputs, classes)
            bits = None if target.has_classes else _digit_places(domain, len(target.names))
            origin = Arithmetic(tuple(target.names), formula.tree, domain, bits)
            return replace(target, origin=origin)
        # Steps show the prover planes along which the target is constant.
        if not classes and (outputs == 1 or not domain.variables):
            with suppress(arithmetic.NotLinear):
                return _as_steps(tree, name, domain, outputs)
        return in_batches(formula, name, domain, outputs, classes)


def in_batches(
    formula: arithmetic.Formula,
    name: str,
    domain: Conditions,
    outputs: int,
    classes: Sequence[object],
) -> Target:
    """A sample shows most faults at once. Any other is refused where it is met."""
    if list(classes) != list(range(len(classes))):
        raise BadInput("on so large a domain, the model's classes must be the numbers from 0")
    bits = None if len(classes) > 2 else _digit_places(domain, 1 if classes else outputs)
    if bits is None:
        names = tuple(f"{name} = {label}" for label in range(len(classes)))
    else:
        names = _output_names(name, "bit", bits)
    corners = domain.sample(_SAMPLED, np.random.default_rng(0))
    end = len(names) if bits is None else 1 << len(names)
    _require_range(formula.at(corners).astype(object), end, name, domain, corners)
    oracle = Arithmetic(names, formula.tree, domain, bits)
    return Target(domain, classes_of=name if bits is None else None, title=name, oracle=oracle)


def _as_steps(tree: Any, name: str, domain: Conditions, outputs: int) -> Target:
    gates = Gates(domain.n)
    z = arithmetic.as_sum(tree, domain, gates)
    if not arithmetic.is_truth_value(tree) and (z.least < 0 or z.most >> outputs):
        raise BadInput(f"on so large a domain, a number must fit {counted(outputs, 'bit')}")
    digits = [z] if outputs == 1 else arithmetic.binary_digits(z, outputs, gates)
    places = _digit_places(domain, outputs)
    circuit = _without_last_step(gates, [digits[place] for place in places])
    return Target(domain, rule=Rule(circuit, _output_names(name, "bit", places)), title=name)


def _without_last_step(gates: Gates, digits: list[Sum]) -> ThresholdCircuit:
    """A lone comparison is a plane, and a certificate's sentence then says which."""
    circuit = gates.circuit(digits)
    first, *others = circuit.sums
    if [(z.weights, z.constant) for z in others] == [({(1, 0): 1}, 0)]:
        return ThresholdCircuit(circuit.n, (), (first,))
    return circuit


def _answers_of(rule: Callable[..., Any], domain: Conditions, outputs: int) -> Any:
    if not is_small(domain, outputs):
        raise BadInput(
            f"a callable needs a domain that can be listed, not {count_text(domain.size)} inputs"
        )
    corners = domain.corners(domain.whole)
    if domain.variables:
        values = (variable.at(corners) for variable in _in_order_of(rule, domain.variables))
        answers = [rule(*each) for each in zip(*values, strict=True)]
    else:
        answers = [rule(tuple(corner)) for corner in corners.tolist()]
    return np.array(answers, object)


def _in_order_of(rule: Callable[..., Any], variables: Sequence[Variable]) -> Sequence[Variable]:
    """By name, if its parameters have the variables' names."""
    by_name = {variable.name: variable for variable in variables}
    try:
        parameters = list(signature(rule).bind(*variables).arguments)
    except ValueError:  # a built-in function may have no signature
        return variables
    except TypeError:
        raise BadInput(f"the callable must take the variables {listed(list(by_name))}") from None
    return [by_name[name] for name in parameters] if set(parameters) == set(by_name) else variables


def _of_values(
    values: Any, name: str, domain: Conditions, outputs: int, classes: Sequence[object]
) -> Target:
    """For each corner a number, a row of bits, or None."""
    corners, is_given = domain.corners(domain.whole), np.not_equal(values, None)  # type: ignore[call-overload]
    values = np.where(is_given, values, 0)
    if values.ndim > 2 or not all(
        isinstance(v, int | np.integer | np.bool_) for v in set(values.flat)
    ):
        raise BadInput(f"{name} must give a whole number, a row of bits, or None")
    is_number = values.ndim == 1 and bool(domain.variables or outputs > 1)
    if is_number and classes:
        rows = _rows_of(domain, corners)
        return replace(of_classes(rows, values, is_given, name, classes), title=name)
    if is_number:
        places = _digit_places(domain, outputs)
        _require_range(values, 1 << len(places), name, domain, corners)
        is_one = values[:, None] >> np.array(places, object) & 1 == 1
        names = _output_names(name, "bit", places)
    elif Coding.of(values) is None:
        raise BadInput(f"{name} must give booleans, 0/1, -1/+1 or None")
    else:
        is_one = (values > 0).reshape(len(corners), -1)
        names = _output_names(name, "output", range(1, is_one.shape[1] + 1))
    require_integer("the number of outputs", len(names), 1, MAX_OUTPUTS)
    wanted = np.where(is_one, np.int8(1), np.int8(-1)) * is_given.reshape(len(corners), -1)
    target = listed_target(domain, corners, names, wanted)
    return replace(target, title=name)


def _require_range(values: Any, end: int, name: str, domain: Conditions, corners: Signs) -> None:
    for row in np.flatnonzero((values < 0) | (values >= end))[:1]:
        place = ", ".join(
            f"{each.name} = {each.at(corners[[row]])[0]}" for each in domain.variables
        )
        raise BadInput(
            f"{name} is {brief(values[row])} at {place or 'some input'}, and the network's outputs "
            f"can give 0 to {end - 1}"
        )


def _digit_places(domain: Conditions, count: int) -> range:
    """Which binary digit of a number each output is. They follow the variables' order of bits."""
    orders = {variable.is_high_first for variable in domain.variables}
    if count > 1 and len(orders) > 1:
        raise BadInput(
            "the variables differ in their order of bits, which leaves that of the outputs open; "
            "give a target for each output, such as (a + b) >> 1 & 1"
        )
    return range(count)[::-1] if True in orders else range(count)


def _output_names(name: str, noun: str, numbers: range) -> tuple[str, ...]:
    return tuple(f"{noun} {j} of {name}" for j in numbers) if len(numbers) > 1 else (name,)


def listed_target(
    domain: Conditions, corners: Signs, names: tuple[str, ...], wanted: Signs
) -> Target:
    columns = list(map(Column, names, np.ascontiguousarray(wanted.T)))
    return on_rows(_rows_of(domain, corners), columns)


def _rows_of(domain: Conditions, corners: Signs) -> Rows:
    return Rows(domain.coding.rows(corners), domain.coding, domain.input_names, domain)


def restricted(target: Target, domain: Conditions) -> Target:
    """With no target outside the domain. A table may have a column for each variable."""
    if target.rows and target.columns:
        return _table_within(target, target.rows, domain)
    target = target.with_inputs(domain.n)
    if target.oracle:
        is_anywhere = isinstance(target.oracle, Answers) and target.domain == Cube(domain.n)
        if target.domain != domain and not is_anywhere:
            raise BadInput(f"{target.name} is stated on another domain")
        return replace(target, domain=domain)
    if not is_small(domain, len(target.names)):
        if not target.is_complete:
            raise BadInput("a target with don't-cares needs a domain that can be listed")
        return replace(target, domain=domain)
    corners = domain.corners(domain.whole)
    found = listed_target(domain, corners, tuple(target.names), target.at(corners))
    return replace(found, title=target.title, classes_of=target.classes_of).read_as(target.reading)


def _table_within(target: Target, rows: Rows, domain: Conditions) -> Target:
    X, coding, names = rows.X, Coding.of(rows.X), rows.input_names
    if rows.n == len(domain.variables) < domain.n:
        X, coding, names = _encoded(rows, domain), domain.coding, domain.input_names
    if coding is None or X.shape[1] != domain.n:
        raise BadInput(f"{target.name} needs a 0/1 column for each input, or one for each variable")
    is_inside = domain.contains(Coding.SIGNS.rows(X).astype(np.int8))
    if not is_inside.any():
        raise BadInput(f"no row of {target.name} lies in the domain")
    columns = [replace(column, wanted=column.wanted[is_inside]) for column in target.columns]
    found = as_corners(on_rows(Rows(coding.rows(X[is_inside]), coding, names, domain), columns))
    outside = counted(int((~is_inside).sum()), "row")
    note = "" if is_inside.all() else f"Left out, as outside the domain: {outside}."
    found = found.read_as(" ".join(filter(None, [target.reading, note])) or None)
    return replace(found, classes_of=target.classes_of)


def _encoded(rows: Rows, domain: Conditions) -> Any:
    """By the variables' names if the columns have them, and otherwise in order."""
    names = [variable.name for variable in domain.variables]
    is_named = sorted(names) == sorted(rows.input_names)
    parts = []
    for place, variable in enumerate(domain.variables):
        values = rows.X[:, rows.input_names.index(variable.name) if is_named else place]
        end = variable.size if variable.kind == "token" else 1 << min(variable.size, 53)
        for row in np.flatnonzero((values < 0) | (values >= end) | (values % 1 != 0))[:1]:
            raise BadInput(f"row {row + 1}: {values[row]:g} is no value of {variable.name}")
        whole, places = values.astype(int)[:, None], np.array(variable.meanings)
        parts.append(
            whole == places if variable.kind == "token" else whole >> places.clip(max=63) & 1
        )
    return np.hstack(parts)


def target_within(
    source: Any,
    text: str,
    n: int,
    outputs: int,
    on_the_cube: Callable[[Any], Target],
    readout: str | None = None,
    labels: Sequence[object] = (),
) -> Target:
    """For a network with so many inputs and outputs. `on_the_cube` reads any other notation."""
    domain = domain_of(text, n)
    parts = source if isinstance(source, list) else [source]
    if not any(is_arithmetic(part, domain) for part in parts):
        return restricted(on_the_cube(source), domain)
    if len(parts) == 1:
        return arithmetic_target(parts[0], domain, outputs, readout, labels)
    each = [target_within([part], text, n, 1, on_the_cube) for part in parts]
    return stacked(each) if each[0].rows else replace(joined(each), domain=domain)
