"""A verdict on a trained network as a Lean theorem. Only numbers reach the Lean text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from cubecut.proofs.checker.certificate import Certificate
from cubecut.proofs.checker.networks.branching import LIST, leaves
from cubecut.proofs.checker.networks.claims import LayeredFindings
from cubecut.proofs.checker.networks.network import Layer, Network
from cubecut.proofs.checker.networks.target import Tables
from cubecut.proofs.export.lean_project import NotForLean

MAX_WEIGHTS, MAX_SUPPORT, MAX_WORK = 1 << 20, 16, 1 << 31
"""The work is in products of fractions, of which Lean makes about a million in a second."""
Trees = list[list[int]]

_ACTIVATIONS = ("relu", "step", "linear")
_READOUTS = {"logit": ".above 0", "value": ".above (1 / 2)", "class": ".largest"}
_HEADER = """\
import Cubecut.Branching

/-! Written by cubecut. `Cubecut/Trained.lean` defines all that the statement mentions. -/
open Cubecut
set_option autoImplicit false
"""


@dataclass(frozen=True)
class Trained:
    """A network and a target that the library has a statement for."""

    network: Network
    target: Tables
    wrong_at: int | None
    """The number of a corner, unless it is right."""

    @classmethod
    def of(cls, certificate: Certificate, heartbeat: Callable[[], None]) -> "Trained":
        """For a checked certificate."""
        stated = LayeredFindings(certificate.document, heartbeat).about
        network, target = stated.network, stated.target
        if stated.inside:
            raise NotForLean("the Lean library has no statements about the inside of a network")
        _require_chain(network)
        if not stated.domain.is_cube:
            raise NotForLean("the Lean library has no domains but the whole cube")
        if not isinstance(target, Tables) or len(target.support) > MAX_SUPPORT:
            raise NotForLean(f"in Lean, a target is a truth table of up to {MAX_SUPPORT} inputs")
        for claim in certificate.document["claims"]:
            if claim["claim"] == "right" and "units" not in claim:
                return cls(network, target, None)
            if claim["claim"] == "wrong":
                number = sum(1 << j for j, value in enumerate(claim["input"]) if value == 1)
                return cls(network, target, number)
        raise NotForLean("it does not say whether the whole network is right")

    @property
    def corners_in_a_bound(self) -> int:
        """How many corners Lean could list in the time that it bounds a face."""
        return 3 + 2 * sum(self.network.widths[2:])

    def work(self, trees: Trees) -> int:
        corners = sum(
            1 << int((face == 0).sum()) if leaf == LIST else self.corners_in_a_bound
            for tree in trees
            for face, leaf in leaves(list(tree), self.network)
        )
        return corners * self.network.size

    def __str__(self) -> str:
        if self.wrong_at is not None:
            return "the network is not right on every input, in exact arithmetic"
        where = f"on all 2^{self.network.n} inputs"
        if not self.target.is_complete:
            where = "wherever a target is specified"
        return f"the network is right {where}, in exact arithmetic"

    def module(self, search: Callable[[], Trees]) -> bytes:
        """The `search` gives trees whose leaves are `BOUND` or `LIST`, and have no hints."""
        parts = [_HEADER, *self._model(), self._targets()]
        if self.wrong_at is None:
            name, statement, lemma = "right", "model.Right targets", "right_of_trees trees"
            trees = ",".join(f'\n  integers "{_text(tree)}"' for tree in self._trees(search))
            parts.append(f"def trees : List (List Int) := [{trees}]\n")
        else:
            name, statement, lemma = "wrong", "¬model.Right targets", f"not_right {self.wrong_at}"
        parts.append(f"theorem {name} : {statement} :=\n  Model.{lemma} (by native_decide)\n")
        return "\n".join([*parts, f"#print axioms {name}\n"]).encode()

    def _trees(self, search: Callable[[], Trees]) -> Trees:
        trees = [[LIST]]
        if self.work(trees) > MAX_WORK >> 8:
            trees = min(trees, search(), key=self.work)
        if self.work(trees) > MAX_WORK:
            raise NotForLean(f"its proof would take Lean more than {MAX_WORK} products")
        return trees

    def _model(self) -> Iterator[str]:
        network, layers = self.network, []
        for number, layer in enumerate(network.layers, 1):
            yield f'def units{number} := over {layer.denominator}\n  "{_rows(layer)}"\n'
            layers.append(f"⟨.{layer.activation}, units{number}⟩")
        yield (
            f"def model : Model {network.n} where\n"
            f"  off := {-1 if network.inputs == 'pm1' else 0}\n"
            f"  layers := [{', '.join(layers)}]\n"
            f"  readout := {_READOUTS[network.readout]}\n"
        )

    def _targets(self) -> str:
        sides = [(f.ones, f.zeros) for f in self.target.outputs]
        if len(sides) < self.network.widths[-1]:  # two classes, of which the second is 1
            sides.insert(0, sides[0][::-1])
        tables = ",".join(f"\n    ofTable _ {ones:#x} {ones | zeros:#x}" for ones, zeros in sides)
        return (
            f"def targets : Targets {self.network.n} where\n"
            f"  support := {self.target.support}\n"
            f"  functions := [{tables}]\n"
        )


def _require_chain(network: Network) -> None:
    if network.size > MAX_WEIGHTS:
        raise NotForLean(f"in Lean, a network has up to {MAX_WEIGHTS} weights")
    if not all(network.widths):
        raise NotForLean("in Lean, every layer has a unit")
    for before, layer in enumerate(network.layers):
        if layer.activation not in _ACTIVATIONS:
            raise NotForLean(f"the Lean library has ReLUs and steps, and no {layer.activation}")
        if layer.norm or layer.products is not None or list(layer.weights) != [before]:
            raise NotForLean("the Lean library has no norms, products or skip connections")


def _rows(layer: Layer) -> str:
    (weights,) = layer.weights.values()
    units = zip(weights.array.T.tolist(), layer.biases.array[0].tolist(), strict=True)
    return "\n".join(_text([*w, b]) for w, b in units)


def _text(numbers: list[int]) -> str:
    return " ".join(map(str, numbers))
