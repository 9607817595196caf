"""A target inside a stored run or sweep. Each output is a truth table, or rows."""

from dataclasses import replace
from typing import Any

from cubecut.exact import BooleanFunction, Network, boolean_function
from cubecut.exact.domains import Cube
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.models.weights.documents import from_layers
from cubecut.exact.notation.functions import numeric_rows
from cubecut.exact.targets.gates import ThresholdCircuit
from cubecut.exact.targets.oracles import Answers
from cubecut.exact.targets.rows import rows_with_target, stacked, table_target
from cubecut.exact.targets.target import Rule, Target


def target_json(target: Target) -> dict[str, Any]:
    """A cube that is too large to list has its tables over the inputs at `positions`, from 1. A
    target without tables is its network of `steps`, or its `gates` if it is too large for that,
    or the network that it has the `answers_of`.
    """
    if isinstance(target.oracle, Answers):
        return {"answers_of": target.oracle.stated, "name": target.name}
    if rule := target.rule:
        labels = {"names": list(rule.names), "input_names": list(rule.input_names)}
        network = rule.circuit.as_layers()
        return (
            {"steps": network.to_layered_json()} if network else rule.circuit.to_json()
        ) | labels
    outputs = _outputs_json(target)
    fields = {"has_classes": target.has_classes, "outputs": outputs}
    if target.is_listable:
        return fields
    return fields | {"n": target.n, "positions": [j + 1 for j in target.positions]}


def _outputs_json(target: Target) -> list[dict[str, Any]]:
    if not target.rows:
        tables = target.functions if target.is_listable else target.outputs
        return [_table_json(table, target.coding) for table in tables]
    outputs = []
    for column in target.columns:
        X, y = rows_with_target(target.rows, column)
        labels = {"name": column.name, "input_names": list(target.input_names)}
        values = {"inputs": target.coding, "X": X.tolist(), "y": y.astype(int).tolist()}
        outputs.append(labels | values)
    return outputs


def _table_json(table: BooleanFunction, coding: Coding | None) -> dict[str, Any]:
    labels = {"name": table.label, "input_names": list(table.input_names)}
    return labels | {"inputs": coding, "table": table.table_text}


def target_from_json(fields: dict[str, Any]) -> Target:
    if "answers_of" in fields:
        target = Target.answers_of(from_layers(fields["answers_of"]), name=str(fields["name"]))
        return replace(target, classes_of=None)
    if "steps" in fields or "gates" in fields:
        return _of_circuit(fields)
    if "outputs" not in fields:
        return _output_from_json(fields)
    parts = list(map(_output_from_json, fields["outputs"]))
    if len({(part.n, part.rows is None) for part in parts}) != 1:
        raise ValueError("its outputs do not fit each other")
    target = stacked(parts, _name_of_classes(fields) if fields["has_classes"] else None)
    if "positions" not in fields:
        return target
    positions = tuple(sorted({int(j) - 1 for j in fields["positions"] if j > 0}))
    if len(positions) != target.n or target.rows:
        raise ValueError("its positions do not fit its tables")
    return replace(target, domain=Cube(fields["n"]), positions=positions)


def _of_circuit(fields: dict[str, Any]) -> Target:
    if "gates" in fields:
        circuit = ThresholdCircuit.from_json(fields)
    else:
        network = Network.from_json(fields["steps"])
        if set(network.activations) - {"step"}:
            raise ValueError("its target is no network of steps")
        circuit = ThresholdCircuit.of_layers(network)
    names, input_names = (tuple(map(str, fields[key])) for key in ("names", "input_names"))
    if len(names) != len(circuit.outputs):
        raise ValueError("its target needs a name for each output")
    return Target(Cube(circuit.n), rule=Rule(circuit, names, input_names))


def _name_of_classes(fields: dict[str, Any]) -> str:
    """Sweeps, and runs of release 0.2, record it only as the start of each class's name."""
    return str(fields.get("classes_of") or fields["outputs"][0]["name"].partition(", class ")[0])


def _output_from_json(fields: dict[str, Any]) -> Target:
    name, names = str(fields["name"]), tuple(map(str, fields["input_names"]))
    if "table" in fields:
        function = replace(boolean_function(str(fields["table"])), input_names=names)
        return Target.of(function).named(name).in_coding(fields["inputs"])
    X, y = numeric_rows(fields["X"], fields["y"])
    if len(names) != X.shape[1]:
        raise ValueError("its input names do not fit its data")
    target = table_target(X, y, name, names)
    if target.rows and not target.is_boolean and fields["inputs"]:  # a sample of a large cube
        return replace(target, domain=replace(target.rows, coding=Coding(fields["inputs"])))
    return target.in_coding(fields["inputs"])
