"""The target of an interchange: a formula in a first input, and in concepts of a second one."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cubecut.exact.domains import Condition, Conditions
from cubecut.exact.notation.arithmetic import Formula, is_truth_value
from cubecut.exact.notation.domains import in_batches, is_arithmetic, reading_text
from cubecut.exact.notation.grammar import parse_arithmetic
from cubecut.exact.notation.outputs import target_of
from cubecut.exact.notation.words import input_number
from cubecut.exact.targets.target import Target
from cubecut.proofs.checker.outputs import MAX_INPUTS
from cubecut.runtime.errors import BadInput, brief, listed, require_integer

_NAME = re.compile(r"(?<!\w)[^\W\d]\w*")
_MOST_INPUTS_IN_A_TABLE = 14
Tree = Any
Table = Any
"""Booleans, with an axis for each operand."""


def interchange_target(
    text: str, concepts: Mapping[str, str], domain: Conditions, outputs: int, has_classes: bool
) -> Target:
    """On pairs from the domain, for a network with that many outputs.

    >>> interchange_target("z | x3", {"z": "x1 & x2"}, Conditions(3), 1, False).oracle.inputs_read
    [2, 3, 4]
    """
    _require_sound(text, concepts, domain)
    pairs = _paired(domain)
    of_the_second, truths = {}, []
    for name, concept in concepts.items():
        with reading_text(name, concept):
            tree, is_truth = _tree_of(concept, domain, {}, ())
        of_the_second[name] = _primed(tree, domain.n)
        if is_truth:
            truths.append(name)
    with reading_text("the target", text):
        tree, is_truth = _tree_of(text, domain, of_the_second, truths)
        is_class = not is_truth and (has_classes or bool(domain.tokens))
        classes = range(max(outputs, 2) if is_class else 0)
        meanings = listed([f"{name} = {concept}" for name, concept in concepts.items()])
        title = f"{text}, with {meanings}"
        return in_batches(Formula(tree, pairs), title, pairs, 1 if is_truth else outputs, classes)


def _require_sound(text: object, concepts: Mapping[str, object], domain: Conditions) -> None:
    require_integer("the number of inputs", domain.n, 1, MAX_INPUTS // 2)
    if not concepts:
        raise BadInput('an interchange needs a concept that its target names, as z="x1 & x2"')
    for each in (text, *concepts.values()):
        if not isinstance(each, str):
            raise BadInput(f"an interchange takes formulas as text, not {brief(each)}")
        if "x0" in _NAME.findall(each):
            raise BadInput(
                f"in an interchange the inputs are x1..x{domain.n}; {brief(each)} has x0"
            )
    taken = {"sum", *(variable.name for variable in domain.variables)}
    for name in concepts:
        if name in taken or re.fullmatch("x[0-9]+", name):
            raise BadInput(f"the name {name} is taken; choose another for the concept")
        if name not in _NAME.findall(str(text)):
            raise BadInput(f"{name} is no option, and no name in the target {brief(text)}")


def _paired(domain: Conditions) -> Conditions:
    n, nothing = domain.n, (0,) * domain.n
    primed = (replace(each, name=f"{each.name}'", first=each.first + n) for each in domain.named)
    conditions = [
        Condition(w, least, most)
        for own, least, most in domain.conditions
        for w in (own + nothing, nothing + own)
    ]
    return replace(domain, n=2 * n, named=(*domain.named, *primed), conditions=tuple(conditions))


def _tree_of(
    text: str, domain: Conditions, concepts: Mapping[str, Tree], truths: Collection[str]
) -> tuple[Tree, bool]:
    """Also whether it is a truth value. It is read as any target on that domain would be.

    Those of the concepts that are not among the `truths` are numbers.
    """
    if len(truths) < len(concepts) or is_arithmetic(text, domain):
        parsed = parse_arithmetic(text)
        tree = Formula(parsed, domain, concepts).tree
        return _without_sums(tree, domain.n), is_truth_value(parsed, truths)
    return _of_a_function(text, domain.n, concepts), True


def _of_a_function(text: str, n: int, concepts: Mapping[str, Tree]) -> Tree:
    """Each concept is read as one more input."""
    operands = [*(["input", j] for j in range(1, n + 1)), *concepts.values()]
    stand_ins = {name: f"x{j}" for j, name in enumerate(concepts, n + 1)}
    # In whichever way it is spelled, an input past the last must not pass for a concept.
    names = target_of(_renamed(text, dict.fromkeys(concepts, "x1"))).input_names
    if (last := max(input_number(name) or 0 for name in names)) > n:
        raise BadInput(f"x{last} is no input: they are x1..x{n}")
    target = target_of(_renamed(text, stand_ins)).reduced
    if (
        not (target.is_boolean and target.is_complete)
        or len(target.support) > _MOST_INPUTS_IN_A_TABLE
    ):
        raise BadInput(
            f"it must be a function of up to {_MOST_INPUTS_IN_A_TABLE} inputs and concepts, or "
            "arithmetic such as sum >= 5"
        )
    for j in target.positions:
        if target.input_names[j] != f"x{j + 1}" or j >= len(operands):
            raise BadInput(f"{target.input_names[j]} is none of x1..x{n}, and no concept")
    table = target.on_face(np.zeros(target.n, np.int8))[..., 0].T > 0
    return _decided(table, [operands[j] for j in target.positions])


def _renamed(text: str, names: Mapping[str, str]) -> str:
    return _NAME.sub(lambda name: names.get(name[0], name[0]), text)


def _decided(table: Table, operands: Sequence[Tree]) -> Tree:
    """Those operands go first that join the rest by and, or, xor."""
    if table.all() or not table.any():
        return int(table.any())
    halves = [(table.take(0, axis), table.take(1, axis)) for axis in range(table.ndim)]
    axis = max(range(table.ndim), key=lambda axis: _simplicity(*halves[axis]))
    (low, high), bit = halves[axis], operands[axis]
    others = [*operands[:axis], *operands[axis + 1 :]]
    if (low == high).all():
        return _decided(low, others)
    if (low != high).all() and 0 < low.sum() < low.size:
        return ["^", bit, _decided(low, others)]
    otherwise, then, denied = _decided(low, others), _decided(high, others), ["==", bit, 0]
    if isinstance(then, int) and isinstance(otherwise, int):
        return bit if then else denied
    if isinstance(then, int):
        return ["or", bit, otherwise] if then else ["and", denied, otherwise]
    if isinstance(otherwise, int):
        return ["or", denied, then] if otherwise else ["and", bit, then]
    return ["if", bit, then, otherwise]


def _simplicity(low: Table, high: Table) -> int:
    has_a_constant_half = any(half.all() or not half.any() for half in (low, high))
    return 2 * int((low == high).all()) + int(has_a_constant_half or (low != high).all())


def _without_sums(tree: Tree, n: int) -> Tree:
    """On a pair, the checker would not know which input ``sum`` counts."""
    if tree == ["sum"]:
        return _added(range(1, n + 1))
    if not isinstance(tree, list):
        return tree
    return [tree[0], *(_without_sums(each, n) for each in tree[1:])]


def _added(inputs: range) -> Tree:
    """As a chain, which reads best, unless that would be too deep."""
    if len(inputs) == 1:
        return ["input", inputs[0]]
    cut = len(inputs) // 2 if len(inputs) > 64 else -1
    return ["+", _added(inputs[:cut]), _added(inputs[cut:])]


def _primed(tree: Tree, n: int) -> Tree:
    """The same expression in the second input."""
    if not isinstance(tree, list):
        return tree
    sign, *operands = tree
    if sign == "input":
        return [sign, operands[0] + n]
    if sign in ("token", "bits", "high_bits"):
        return [sign, f"{operands[0]}'"]
    return [sign, *(_primed(each, n) for each in operands)]
