"""What each hidden unit is, in terms that hold for any activation and at any depth."""

from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from cubecut.exact import BooleanFunction, Network, Plane
from cubecut.exact.domains import Cube, Domain, corner_numbers
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.network_proofs.branch_and_bound.costs import SECOND, Costs
from cubecut.exact.network_proofs.circuits.rounding import rounded
from cubecut.exact.network_proofs.scores import corners_with_target
from cubecut.exact.networks.layer import joined
from cubecut.exact.networks.parts import Part, Unit, units_among
from cubecut.exact.targets.target import Target
from cubecut.numeric.describing import tokens
from cubecut.numeric.describing.activity import activities, activities_on_rows
from cubecut.numeric.describing.basis import Basis
from cubecut.numeric.describing.names import name_of
from cubecut.numeric.inspection.result import DoesNotApply, Inspection
from cubecut.numeric.runs.curves import evenly_spaced
from cubecut.runtime.deadline import Deadline

Facts = dict[str, Any]
_MOST_VALUES, _MOST_ROWS, _MOST_WEIGHTS_ROUNDED = 1 << 22, 1 << 14, 1 << 18
_MOST_INPUTS_TOLD, _MOSTLY, _MAIN_SHARE = 6, 0.95, 0.1


def with_descriptions(found: Inspection, deadline: Deadline) -> Inspection:
    network, target = found.network, found.target
    if not found.units:
        raise DoesNotApply("it has no hidden units")
    if network.size > _MOST_WEIGHTS_ROUNDED:  # smaller ones are described whatever the time
        deadline.poll()
    X, domain = _rows_for(network, target), _domain_of(target)
    all_sums = [z for z, _ in network.sums(X)]
    if not (len(X) and all(np.isfinite(z).all() for z in all_sums)):
        raise DoesNotApply("there is no input at which doubles can tell")
    is_listed = len(X) == target.row_count and target.is_listable
    basis = Basis.on(target, "listed" if is_listed else "sampled")
    facts = {place: Facts() for place in network.hidden_units}
    bases = {"share_on": basis, "activity": Basis.on(target, "proved")}
    words = []
    if domain is not None:
        words = activities(network, X, domain, deadline)
        if None in words and deadline.is_over:
            found = found.left_open("whether some units ever switch")
    elif is_listed:
        words = activities_on_rows(network, X)
    own, sums = list(facts.values()), _sums_of_units(network, all_sums)
    if words:
        _note(own, "activity", _activities_of_units(network, words))
    _note(own, "share_on", _shares_on(network, all_sums))
    if target.domain.tokens:
        cyclic = [token.name for token in tokens.cyclic_tokens(target, X)]
        _note_responses(own, sums, X, target, cyclic)
        found = replace(found, cyclic_tokens=tuple(cyclic))
        bases |= {"responses": basis, "frequency": basis}
    if network.starts_with_planes and target.is_on_corners and not target.domain.tokens:
        _note_rounded_planes(facts, found)
    bases |= _note_wiring(facts, found, X, network.hidden_units, basis)
    if found.circuit and len(found.circuit.units) < len(found.units):
        kept = units_among(found.circuit.places)
        bases |= _note_wiring(facts, found, X, kept, replace(basis, of="circuit"))
    units = (replace(unit, **facts[unit.layer, unit.unit]) for unit in found.units)
    return found.with_units(dict(enumerate(units)), **bases)


def _note(facts: list[Facts], key: str, values: list[Any]) -> None:
    for own, value in zip(facts, values, strict=True):
        own[key] = value


def _sums_of_units(network: Network, all_sums: list[Floats]) -> Floats:
    """A column for each. A unit with many values has those of its last step, over all positions."""
    if not network.has_tied_units:
        return np.hstack([all_sums[number - 1] for number in network.hidden_numbers])
    places = (network.last_values[unit] for unit in network.hidden_units)
    return np.column_stack([all_sums[number - 1][:, own].mean(axis=1) for number, own in places])


def _shares_on(network: Network, all_sums: list[Floats]) -> list[float]:
    shares = {number: (all_sums[number - 1] > 0).mean(axis=0) for number in network.hidden_numbers}
    places = (network.last_values[unit] for unit in network.hidden_units)
    return [float(shares[number][own].mean()) for number, own in places]


def _activities_of_units(network: Network, words: list[str | None]) -> list[str | None]:
    """From those of the hidden values. A unit is steady only if all its values are, and alike."""
    owners = (part for number in network.hidden_numbers for part in network.owners[number])
    seen = defaultdict[Part, set[str | None]](set)
    for part, word in zip(owners, words, strict=True):
        seen[part].add(word)
    return [
        "switches" if "switches" in own else own.pop() if len(own) == 1 else None
        for own in (seen[unit] for unit in network.hidden_units)
    ]


def _rows_for(network: Network, target: Target) -> Floats:
    affordable = int(SECOND / 4 / Costs.of(network).corner)
    most = max(min(_MOST_VALUES // sum(network.widths), _MOST_ROWS, affordable), 64)
    if not target.is_on_corners:
        X = target.arrays()[0]
        return np.asarray(X[evenly_spaced(len(X), 4 * most)])
    return network.coding.rows(corners_with_target(target, most)[0])


def _domain_of(target: Target) -> Domain | None:
    """As for splits, a cube counts with its don't-cares. None stands for the rows alone."""
    if target.stated:
        return target.stated
    return Cube(target.n) if target.is_boolean or target.rule else None


def _note_responses(
    facts: list[Facts], sums: Floats, X: Floats, target: Target, cyclic: list[str]
) -> None:
    by_name = {token.name: tokens.responses(sums, X, token) for token in target.domain.tokens}
    if cyclic:
        _note(facts, "frequency", tokens.main_frequencies([by_name[name] for name in cyclic]))
    for unit, own in enumerate(facts):
        own["responses"] = {name: tuple(each[unit].tolist()) for name, each in by_name.items()}


def _note_rounded_planes(facts: dict[Unit, Facts], found: Inspection) -> None:
    first = found.network.in_coding(Coding.SIGNS).layers[0]
    units = found.units if first.W.size <= _MOST_WEIGHTS_ROUNDED else found.shown_units
    for place in (unit.unit for unit in units if unit.layer == 1):
        integers, scale, error = rounded(np.r_[first.weights[place - 1], first.biases[place - 1]])
        plane = Plane(integers[:-1].tolist(), int(integers[-1]))
        facts[1, place] |= {"rounded_plane": plane, "scale": scale, "error": error}


def _note_wiring(
    facts: dict[Unit, Facts], found: Inspection, X: Floats, units: list[Unit], basis: Basis
) -> dict[str, Basis]:
    """For the deeper ones of these units, with all others ablated. It gives the new bases."""
    is_plain = not (found.network.has_auxiliary_layers or found.network.has_tied_units)
    if all(depth == 1 for depth, _ in units) or not is_plain:
        return {}
    reads, on_where = "reads_units", "on_where"
    if basis.of == "circuit":
        reads, on_where = "reads_in_circuit", "on_where_in_circuit"
    network = found.network.only(units, found.prover.held if found.prover else None)
    sums, values = zip(*network.sums(X), strict=True)
    spreads = [np.zeros(network.n), *(each.std(axis=0) for each in values)]
    places = [[unit for unit in units if unit[0] == depth] for depth in range(len(spreads))]
    places[0] = [(0, j) for j in range(1, network.n + 1)]
    bases = {reads: basis, on_where: basis}
    for depth, layer in enumerate(network.layers[1:-1], 2):
        read = [unit for source in layer.sources for unit in places[source]]
        effects = abs(layer.weights) * joined(spreads, layer.sources)
        for unit, effect, z in zip(places[depth], effects, sums[depth - 1].T, strict=True):
            main = np.flatnonzero(effect > _MAIN_SHARE * effect.max(initial=0))
            facts[unit][reads] = tuple(read[i] for i in main[np.argsort(-effect[main])])
            if rule := _on_where(z > 0, X, found.target):
                facts[unit][on_where] = rule.formula
                if not rule.fits_all_rows:
                    bases[on_where] = replace(basis, how="guessed")
    return bases


class _Rule(NamedTuple):
    formula: str
    fits_all_rows: bool


def _on_where(is_on: cube.Flags, X: Floats, target: Target) -> _Rule | None:
    """A function of the target's inputs that tells, at nearly all rows, whether it is on."""
    support = list(target.support)
    if not (target.is_boolean and 0 < len(support) <= _MOST_INPUTS_TOLD):
        return None
    settings = corner_numbers(X[:, support])
    table = np.bincount(settings, is_on - 0.5, 1 << len(support)) > 0
    names = tuple(target.input_names[j] for j in support)
    function = BooleanFunction(len(support), cube.to_mask(table), input_names=names)
    fits = table[settings] == is_on
    if function.is_constant or fits.mean() < _MOSTLY:
        return None
    name = name_of(Target.of(function).reduced.outputs[0])
    return None if name.kind == "table" else _Rule(name.text, bool(fits.all()))
