"""Simple functions that a network's answers at some corners suggest. Nothing here is proved."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import permutations

import numpy as np

from cubecut.exact import BooleanFunction, Network, Plane
from cubecut.exact.domains import Conditions, Cube, corner_numbers
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.geometry.function import parity
from cubecut.exact.networks.activations import sigmoid
from cubecut.exact.notation.domains import arithmetic_target
from cubecut.exact.targets.gates import Gates, Sum
from cubecut.exact.targets.target import Rule, Target
from cubecut.numeric.describing.names import name_of, plane_name
from cubecut.numeric.describing.spectra import walsh_sums
from cubecut.runtime.errors import BadInput

_MOST_IN_A_JUNTA, _MOST_IN_A_PLANE, _LARGEST_WEIGHT, _NEWTON_STEPS = 10, 256, 32, 14
_MOST_SUMS_COUNTED = 1 << 23


def table_target(n: int, positions: Sequence[int], answers: Flags) -> Target:
    """From a row of answers for each corner of the inputs at `positions`. Outputs get names."""
    names = tuple(f"x{j + 1}" for j in positions)
    outputs = []
    for number, column in enumerate(answers.T, 1):
        function = BooleanFunction(len(names), cube.to_mask(column), input_names=names)
        name = name_of(Target.of(function).reduced.outputs[0])
        text = name.text if name.kind != "table" or answers.shape[1] == 1 else f"output {number}"
        outputs.append(BooleanFunction(function.n, function.table, 0, text, names))
    return Target(Cube(n), tuple(positions), tuple(outputs)).reduced


def juntas(corners: Signs, answers: Flags, influences: Floats) -> Iterator[Target]:
    """The commonest answers for the most influential inputs, and the parity nearest to that."""
    order = np.argsort(-influences, kind="stable")[: _MOST_IN_A_JUNTA + 1]
    levels = np.r_[influences[order], 0][: _MOST_IN_A_JUNTA + 1] + 1 / len(corners)
    positions = sorted(order[: (levels[:-1] - levels[1:]).argmax() + 1].tolist())
    votes = np.zeros((1 << len(positions), answers.shape[1]))
    np.add.at(votes, corner_numbers(corners[:, positions]), answers - 0.5)
    yield table_target(corners.shape[1], positions, votes > 0)
    if answers.shape[1] == 1:
        sums = walsh_sums(BooleanFunction(len(positions), cube.to_mask(votes[:, 0] > 0)))
        subset = int(abs(sums).argmax())
        odd = parity(len(positions), [j for j in range(len(positions)) if subset >> j & 1])
        column = cube.to_flags(odd.n, odd.table) ^ (sums[subset] > 0)
        yield table_target(corners.shape[1], positions, column[:, None])


def thresholds(corners: Signs, answers: Flags) -> Iterator[Target]:
    """A logistic regression, rounded to the smallest integers that fit the answers best."""
    n = corners.shape[1]
    if answers.shape[1] > 1 or n > _MOST_IN_A_PLANE or answers.all() or not answers.any():
        return
    weights = _logistic_weights(corners, answers[:, 0])
    scales = np.arange(2, 2 * _LARGEST_WEIGHT + 1) / 2 / max(abs(weights).max(), 1e-300)
    fits = [_with_best_quota(np.round(weights * scale), corners, answers[:, 0]) for scale in scales]
    _, w, quota = min(fits, key=lambda fit: fit[0])
    yield _weighted_game(w, quota)


def own_plane(network: Network) -> Iterator[Target]:
    """If all that it sees of the inputs is one sum with small weights: either side of that."""
    logits = network.with_logits()
    if logits is None or logits.outputs > 1 or logits.layers[0].width > 1 or logits.has_shortcuts:
        return
    plane = logits.plane(0)
    if not any(plane.w):
        return
    w = [int(weight) for weight in Plane(plane.w, 0).with_integers().w]
    if plane.n * sum(map(abs, w)) > _MOST_SUMS_COUNTED:
        return
    scale = next(Fraction(new) / old for new, old in zip(w, plane.w, strict=True) if old)
    quota = Plane(w, plane.b * scale).quota
    if sum(min(weight, 0) for weight in w) < quota <= sum(max(weight, 0) for weight in w):
        yield _weighted_game(w, quota)
        yield _weighted_game([-weight for weight in w], 1 - quota)


def _weighted_game(w: list[int], quota: int) -> Target:
    n, plane, used = len(w), Plane.from_quota(w, quota), np.flatnonzero(w).tolist()
    if len(used) <= cube.MAX_INPUTS:
        split = Plane([w[j] for j in used], plane.b).split
        return table_target(n, used, cube.to_flags(len(used), split)[:, None])
    gates, name = Gates(n), plane_name(plane, cube.default_names(n)).text
    circuit = gates.circuit([Sum.of(zip(w, gates.inputs, strict=True), 1 - quota)])
    return Target(Cube(n), rule=Rule(circuit, (name,)))


def _logistic_weights(corners: Signs, answers: Flags) -> Floats:
    X = np.column_stack([corners, np.ones(len(corners))])
    weights, ridge = np.zeros(X.shape[1]), 1e-3 * np.eye(X.shape[1])
    for _ in range(_NEWTON_STEPS):
        chances = sigmoid(X @ weights)
        curvature = (X.T * chances * (1 - chances)) @ X + ridge
        weights += np.linalg.solve(curvature, X.T @ (answers - chances) - ridge @ weights)
    return weights[:-1]


def _with_best_quota(w: Floats, corners: Signs, answers: Flags) -> tuple[int, list[int], int]:
    """The number of mistakes, the weights, and the quota for 0/1 inputs."""
    sums = ((corners > 0) @ w).astype(int)
    low, size = int(sums.min()), int(np.ptp(sums)) + 1
    ones, zeros = (np.bincount(sums[side] - low, minlength=size) for side in (answers, ~answers))
    mistakes = np.r_[0, np.cumsum(ones - zeros)] + zeros.sum()
    return int(mistakes.min()), w.astype(int).tolist(), low + int(mistakes.argmin())


def arithmetic(domain: Conditions, outputs: int) -> Iterator[Target]:
    """The usual toy tasks in the domain's variables, as far as the outputs can give them."""
    names = [variable.name for variable in domain.variables]
    modulus = max(outputs, 2) if domain.tokens else 1 << outputs
    total, product, each = " + ".join(names), " * ".join(names), ", ".join(names)
    texts = [total, f"({total}) % {modulus}", product, f"({product}) % {modulus}"]
    if names[1:]:
        texts += [f"max({each})", f"min({each})", f"{total} > {len(names) // 2}"]
    if len(names) == 2:
        forms = [f"({{}} - {{}}) % {modulus}", "{} > {}", "{} >= {}", "{} == {}", "{} ^ {}"]
        texts += [form.format(*pair) for form in forms for pair in permutations(names)]
    for text in texts if names else ():
        with suppress(BadInput):
            target = arithmetic_target(text, domain, outputs)
            if len(target.names) == (1 if outputs == 2 and domain.tokens else outputs):
                yield target
