"""A certificate's contents, for other programs."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from cubecut import exact
from cubecut.exact.domains import Cube
from cubecut.exact.evidence.certify import is_certificate_file
from cubecut.exact.files.netlists.writer import blif_text
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import of_sides
from cubecut.exact.models.files.networks import network_file
from cubecut.exact.models.reading import Reading
from cubecut.exact.models.weights.documents import from_layers
from cubecut.exact.network_proofs.branch_and_bound.costs import Budget
from cubecut.exact.network_proofs.branch_and_bound.plain import plain_trees
from cubecut.exact.network_proofs.prover import Prover
from cubecut.exact.network_proofs.verdict import verdict_of
from cubecut.exact.sat.attempt import Effort, ask_rising, finish, refute
from cubecut.exact.sat.outcomes import Refuted
from cubecut.exact.targets.target import Target
from cubecut.proofs import Certificate, MalformedCertificate, check
from cubecut.proofs.checker.fields import Json
from cubecut.proofs.checker.statement import Function
from cubecut.proofs.export import lean_project
from cubecut.proofs.export.dimacs import refutations
from cubecut.proofs.export.lean import lean_source
from cubecut.proofs.export.lean_project import NotForLean
from cubecut.proofs.export.lean_trained import Trained, Trees
from cubecut.runtime.deadline import DEFAULT_TIME_LIMIT, Deadline
from cubecut.runtime.errors import (
    BadInput,
    GaveUp,
    argument,
    listed,
    naming,
    require_choice,
    require_integer,
)
from cubecut.runtime.files import PathLike
from cubecut.runtime.folders import OutputFolder
from cubecut.runtime.options import NO_OPTIONS, ModelOptions, takes_model_options
from cubecut.runtime.outputs import require_folder

_MOST_INPUTS_COMPARED = 16
_SCOPES = {
    "lean": (
        "The theorems cover the constructions only, not that they are the best. Check them "
        "with: lean FILE"
    ),
    "blif": "The circuit gives the network's answers, with 1 for an input that is true.",
    "dimacs": (
        "Each CNF is unsatisfiable, which is a lower bound. A DRAT or LRAT checker can "
        "confirm that."
    ),
}


@dataclass(frozen=True)
class Export:
    """The files, and what they cover. A rejected certificate gives no files, and a `reason`.

    If Lean gets the constructions alone, `no_project` says why, and `undecided` whether more time
    could change that.
    """

    paths: tuple[Path, ...]
    scope: str
    reason: str | None = None
    no_project: str | None = None
    undecided: bool = False


@takes_model_options
def export(
    path: PathLike,
    to: str,
    *,
    model_options: ModelOptions,
    out: PathLike | None = None,
    time_limit: float | None = None,
) -> Export:
    """Check a certificate, and write it for ``lean`` or ``dimacs``, beside it or into `out`.

    ``blif`` writes its network of steps as a circuit, and takes the file of a network too, with the
    options of `numeric.as_network`.

    For Lean, `out` also becomes a Lake project that proves the whole statement. Without a
    `time_limit`, only the search for each proof that the certificate lacks has one: 60 s.
    """
    require_choice(argument("to"), to, _SCOPES)
    deadline = Deadline(time_limit)
    folder = Path(path).parent if out is None else Path(out)
    if to == "blif":
        return _for_blif(Path(path), model_options, folder, deadline)
    if model_options != NO_OPTIONS:
        raise BadInput(
            f"the options that say how to read a network go with {argument('to', 'blif')}"
        )
    certificate = exact.load_certificate(path)
    if "problem" in certificate.document:
        raise BadInput(f"{path}: a certificate about conditions on planes has no export yet")
    if to == "dimacs" and "function" not in certificate.document:
        raise BadInput(f"{path}: only a certificate about planes can be exported for dimacs")
    require_folder(folder)
    source = _Source(path, certificate, folder, deadline)
    try:
        if not (verdict := check(certificate, heartbeat=deadline.poll)):
            return Export((), _SCOPES[to], verdict.reason)
        return _for_dimacs(source) if to == "dimacs" else _for_lean(source, project=out is not None)
    except MalformedCertificate as error:
        raise BadInput(f"{path}: {error}") from error


@dataclass(frozen=True)
class _Source:
    path: PathLike
    certificate: Certificate
    folder: Path
    deadline: Deadline

    @property
    def stem(self) -> str:
        return _stem(self.path)

    def claim(self, files: Mapping[str, bytes | None]) -> OutputFolder:
        return _claimed(self.folder, files)

    def write(self, files: Mapping[str, bytes | None]) -> tuple[Path, ...]:
        return self.claim(files).write(files)

    @property
    def search_deadline(self) -> Deadline:
        has_limit = self.deadline.share_used is not None
        return self.deadline if has_limit else Deadline(DEFAULT_TIME_LIMIT)

    def refute(self, stated: Function, quantity: str, k: int) -> Json:
        function, deadline = _function_of(stated), self.search_deadline
        if quantity != lean_project.SHORTCUTS:
            return refute(function, quantity, k, deadline)
        outcome = finish(ask_rising(function, k, Effort(deadline)))
        if not isinstance(outcome, Refuted):
            raise NotForLean("the Lean library argues by rising edges, which prove less here")
        return outcome.evidence

    def trees_for(self, trained: Trained) -> Trees:
        tables, deadline = trained.target, self.search_deadline
        functions = tuple(map(_function_of, tables.outputs))
        target = Target(Cube(tables.n), tuple(tables.support), functions)
        prover = Prover(from_layers(self.certificate.document["network"]), target, deadline)
        return plain_trees(prover.question(None, Budget()), trained.corners_in_a_bound, deadline)

    def theorems(self) -> tuple[dict[str, bytes], str]:
        """Their files, and what they prove."""
        if "network" in self.certificate.document:
            trained = Trained.of(self.certificate, self.deadline.poll)
            name = lean_project.theorem_files(self.stem)["theorems"]
            return {name: trained.module(lambda: self.trees_for(trained))}, f"that {trained}"
        problem = lean_project.problem_of(self.certificate, self.deadline.poll)
        statement = lean_project.bounds(self.certificate, problem)
        files = lean_project.theorems(problem, statement, self.stem, self.refute)
        return files, f"the whole statement: {listed(statement)}"


def _function_of(stated: Function) -> exact.BooleanFunction:
    return of_sides(stated.n, stated.ones, stated.zeros)


def _for_blif(path: Path, model_options: ModelOptions, folder: Path, deadline: Deadline) -> Export:
    require_folder(folder)
    reading, scope = network_file(path, model_options).without_target(), _SCOPES["blif"]
    network = reading.network
    if is_certificate_file(path):
        certificate = exact.load_certificate(path)
        if not (verdict := check(certificate, heartbeat=deadline.poll)):
            return Export((), scope, verdict.reason)
        is_as_stated = "function" in certificate.document or network.has_only_steps
    else:
        is_as_stated = network.has_only_steps
        reading.require_activation(str(path))
    logits = network.threshold_reading().with_logits() if network.has_threshold_reading else None
    if logits is None:
        raise BadInput(f"{path}: a circuit is made of steps, under logits or two classes")
    if network.inputs is None:
        raise BadInput(
            f"{path} does not say how its inputs are coded; give {argument('inputs', 'pm1')} or "
            f"{argument('inputs', '01')}"
        )
    if not is_as_stated:
        with naming(str(path)):
            _require_same_answers(reading, logits, deadline)
        scope += f" Each {network.kind} unit was replaced by a step, which is proved to keep them."
    files = {f"{_stem(path)}.blif": blif_text(logits, deadline).encode()}
    return Export(_claimed(folder, files).write(files), scope)


def _require_same_answers(reading: Reading, steps: exact.Network, deadline: Deadline) -> None:
    name = "to compare its units with steps, the number of inputs"
    n = require_integer(name, steps.n, 1, _MOST_INPUTS_COMPARED)
    answers = steps.answers(steps.coding.rows(cube.corners(n)).astype(float))
    functions = (exact.BooleanFunction(n, cube.to_mask(column)) for column in answers.T)
    target = Target(Cube(n), tuple(range(n)), tuple(functions))
    if not verdict_of(reading, target, deadline, in_floats=False).proof:
        raise BadInput(
            "a circuit is made of steps, and with steps for its units it is not proved to give "
            "the same answers"
        )


def _stem(path: PathLike) -> str:
    return Path(path).name.removesuffix(".gz").removesuffix(".json")


def _claimed(folder: Path, files: Mapping[str, bytes | None]) -> OutputFolder:
    return OutputFolder(folder, dict.fromkeys(files, "export"))


def _for_dimacs(source: _Source) -> Export:
    files = {
        f"{source.stem}-{r.name}.{kind}": text.encode()
        for r in source.deadline.polling(refutations(source.certificate))
        for kind, text in (("cnf", r.cnf), ("drat", r.drat), ("lrat", r.lrat))
    }
    if not files:
        raise BadInput(
            f"{source.path}: nothing to export, as it holds no clausal proof; its bounds rest on "
            "other kinds of evidence"
        )
    return Export(source.write(files), _SCOPES["dimacs"])


def _for_lean(source: _Source, *, project: bool) -> Export:
    is_about_planes, single = "function" in source.certificate.document, f"{source.stem}.lean"
    text = lean_source(source.certificate) if is_about_planes else None
    files: dict[str, bytes | None] = {single: text.encode()} if text else {}
    if not project:
        if not text:
            lack = "it holds no construction; lower bounds" if is_about_planes else "its theorems"
            raise BadInput(
                f"{source.path}: {lack} need a Lake project, which needs {argument('out', 'DIR')}"
            )
        return Export(
            source.write(files), _SCOPES["lean"], no_project=f"that needs {argument('out', 'DIR')}"
        )
    # An earlier certificate's theorems of this name would pass for this one's.
    names = lean_project.theorem_files(source.stem)
    files |= dict.fromkeys(names.values())
    try:
        library = _library(source)
        source.claim(files | library)
        theorems, proved = source.theorems()
        files |= library | theorems
    except (NotForLean, GaveUp) as error:
        undecided = isinstance(error, GaveUp)
        why = str(error)
        if undecided:
            why += f"; a larger {argument('time_limit')} may find the proof"
        if not text:
            raise (GaveUp if undecided else BadInput)(f"{source.path}: {why}") from error
        return Export(source.write(files), _SCOPES["lean"], no_project=why, undecided=undecided)
    scope = f"{names['theorems']} proves {proved}. Check it with lake build, in {source.folder}."
    if text:
        scope += f" {single} stands alone, and covers the constructions only."
    return Export(source.write(files), scope)


def _library(source: _Source) -> dict[str, bytes]:
    """The files that make the folder a Lake project, unless it is somebody else's."""
    library = lean_project.library()
    try:
        source.claim({name: library[name] for name in lean_project.SETTINGS})
        is_taken = os.path.lexists(source.folder / "lakefile.lean")
    except BadInput:
        is_taken = True
    if is_taken:
        raise NotForLean(f"{source.folder} holds another Lake project")
    return library
