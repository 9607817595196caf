"""Parts to write certificates from, true or false.

`make mutants` runs this folder once for each mutant of the checker. So its tests are quick, import
only `cubecut.proofs`, and call the checker inside tests, never while a module loads.
"""

import hashlib
import json
from pathlib import Path

from cubecut.proofs import Certificate, MalformedCertificate, check

FROZEN = Path(__file__).parents[2] / "frozen"
FORMAT = "cubecut-certificate"


def statement(document):
    """What the checker says that it has verified; None if it refuses."""
    try:
        verdict = check(Certificate(document))
    except MalformedCertificate:
        return None
    assert bool(verdict) is verdict.valid is (verdict.statement is not None)
    return verdict.statement


def accepts(document):
    return statement(document) is not None


def accepted(table):
    """The names of those certificates in the table that the checker accepts."""
    return [name for name, document in table.items() if accepts(document)]


def frozen(name):
    return json.loads((FROZEN / f"certificate-{name}.json").read_text())


def no_heartbeat():
    pass


def function(n, table, specified=None):
    digits = max(1, 2**n // 4)
    fields = {"n": n, "table": f"0x{table:0{digits}x}"}
    return fields if specified is None else fields | {"specified": f"0x{specified:0{digits}x}"}


def parity(n):
    return {"n": n, "table": "parity"}


X1, NOT_X1 = function(1, 0b10), function(1, 0b01)
FALSE, TRUE = function(2, 0b0000), function(2, 0b1111)
AND, OR, XOR = function(2, 0b1000), function(2, 0b1110), function(2, 0b0110)


def evidence(kind, inner=None, **fields):
    return {"kind": kind, **fields} | ({"evidence": inner} if inner else {})


def at_least(quantity, bound, proof, **more):
    return {"claim": quantity, "at_least": bound, "evidence": proof, **more}


def at_most(quantity, bound, proof, **more):
    return {"claim": quantity, "at_most": bound, "evidence": proof, **more}


def planes(*rows):
    """Each row holds the weights, and then the bias."""
    return [{"w": list(w), "b": b} for *w, b in rows]


def steps(hidden, output):
    """A network of version 1, from rows as for `planes`."""
    weights, biases = [list(row[:-1]) for row in hidden], [row[-1] for row in hidden]
    return {"W1": weights, "b1": biases, "w2": list(output[:-1]), "b2": output[-1]}


def farkas(on, off):
    """Each side is a dictionary from corners to multipliers."""
    return evidence("farkas", on=list(map(list, on.items())), off=list(map(list, off.items())))


XOR_WITNESS = farkas({1: 1, 2: 1}, {0: 1, 3: 1})


def about_planes(f, *claims, **restriction):
    head = {"format": FORMAT, "version": 2, "function": f, "restriction": restriction}
    return head | {"claims": list(claims)}


def target(*outputs, n=None, support=None):
    size = outputs[0]["n"]
    support = support or list(range(1, size + 1))
    return {"n": n or size, "support": support, "outputs": list(outputs)}


def layer(activation, sources, *rows, denominator=1, **more):
    """From rows as for `planes`."""
    weights = {"W": [list(row[:-1]) for row in rows], "b": [row[-1] for row in rows]}
    return {"activation": activation, "from": sources, "denominator": denominator} | weights | more


def network(*layers, inputs="pm1", readout="logit"):
    return {"inputs": inputs, "readout": readout, "layers": list(layers)}


def right(*trees, precision=8, **more):
    proof = evidence("branching", precision=precision, trees=list(trees))
    return {"claim": "right", "evidence": proof, **more}


def wrong(x, precision=8):
    return {"claim": "wrong", "input": list(x), "precision": precision}


def about_network(wanted, net, *claims):
    head = {"format": FORMAT, "version": 2, "target": wanted, "network": net}
    return head | {"claims": list(claims)}


def about_width(wanted, activation, *claims, shortcuts=False):
    architecture = {"activation": activation, "shortcuts": shortcuts}
    head = {"format": FORMAT, "version": 2, "target": wanted, "architecture": architecture}
    return head | {"claims": list(claims)}


def digest(formula):
    return hashlib.sha256(json.dumps([formula.variables, formula.clauses]).encode()).hexdigest()
