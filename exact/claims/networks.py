"""Claims that a network computes a target, or agrees with another."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from cubecut.exact.claims.arguments import one_target, target_texts, unquoted
from cubecut.exact.claims.claim import Claim, Statement
from cubecut.exact.claims.decision import Decision
from cubecut.exact.claims.given_planes import StepsClaim, given_and_targets
from cubecut.exact.claims.lookup import Lookup
from cubecut.exact.files.answers import as_told, is_network, name_of, with_shared_options
from cubecut.exact.files.for_models import Matching
from cubecut.exact.files.lines import Selection
from cubecut.exact.geometry.plane import same_dimension
from cubecut.exact.models.reading import Reading
from cubecut.exact.network_proofs.assumptions import require_no_guess
from cubecut.exact.network_proofs.verdict import verdict_of
from cubecut.exact.networks.network import Network
from cubecut.exact.sat.splitting import Workplace
from cubecut.exact.targets.target import Target
from cubecut.proofs import Restriction
from cubecut.runtime.compiled import one_thread
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput
from cubecut.runtime.options import ModelOptions


@dataclass(frozen=True)
class ComputesClaim(Claim):
    """computes(NETWORK, TARGET, ..)"""

    reading: Reading
    target: Target

    takes_domain = True

    @classmethod
    def read(cls, statement: Statement, lookup: Lookup) -> Claim:
        given, parts = given_and_targets(statement)
        if len(parts) == 1 and is_network(lookup.source(unquoted(parts[0]))):
            return AgreeClaim.read(statement, lookup)
        found, domain = lookup.network(given), lookup.model_options.domain
        if domain is not None and not isinstance(found, Reading):
            found = Reading(_as_steps(found, 1))
        if not isinstance(found, Reading):
            function = lookup.function(one_target(parts))
            steps = _as_steps(found, function.n)
            same_dimension(steps.planes, function.n)
            return StepsClaim(statement, function, steps.planes, "", steps)
        sources = list(map(lookup.source, target_texts(parts)))
        matching = Matching(found, lookup.selection_for(sources), domain)
        target = matching.target(sources)
        if domain is None:
            if not target.is_on_corners:
                raise BadInput(f"{target.name} holds points that are not corners of a cube")
            target = target.with_inputs(max(found.network.n, target.n))  # it ignores the others
        return cls(statement, matching.settled(found, target, sources), target)

    @one_thread()
    def _decide(
        self, restriction: Restriction, deadline: Deadline, place: Workplace | None
    ) -> Decision:
        reading, target, network = self.reading, self.target, self.reading.network
        if restriction:
            raise BadInput(f"a claim about {network.description} takes no restriction on planes")
        _, proof, as_run, _ = verdict_of(reading, target, deadline, place.runner if place else None)
        require_no_guess(reading, target, proof, deadline)
        truth = None if proof.verdict == "undecided" else self.comparison.accepts(bool(proof))
        finding = proof.finding(network, target)
        if as_run and as_run.differences:
            finding += f". {as_run.sentence(reading, target)}".removesuffix(".")
        remarks = " ".join(reading.remarks)
        return self._decision(
            truth, finding, proof.certificate, reading=remarks, target=target, proof=proof
        )


@dataclass(frozen=True)
class AgreeClaim(ComputesClaim):
    """agree(NETWORK, NETWORK)"""

    @classmethod
    def read(cls, statement: Statement, lookup: Lookup) -> Claim:
        texts = statement.arguments.values
        if len(texts) != 2:
            raise BadInput("two arguments are needed, each a network")
        options, read_as = lookup.model_options, lookup.selection.read_as
        first = with_shared_options(partial(_read, texts[0], lookup), options)
        second = as_told(partial(_read, texts[1], lookup), read_as, options)
        if first.network.readout is None:
            first = first.with_readout(lookup.readout)
        matching = Matching(first, Selection(read_as=read_as), options.domain, lookup.readout)
        name = None if texts[1].startswith("{") else name_of(unquoted(texts[1]))
        target = matching.answers_of(second, name)
        return cls(statement, matching.settled(first, target), target)


def _read(text: str, lookup: Lookup, options: ModelOptions) -> Reading:
    found = replace(lookup, model_options=options, readout=None).network(text)
    return found if isinstance(found, Reading) else Reading(_as_steps(found, 1))


def _as_steps(fields: Any, n: int) -> Network:
    """From W1, b1, w2 and b2, over -1/+1 inputs. `n` is for a network without units."""
    stated = Network.from_json(fields, "step", n)
    if not (stated.has_short_form and set(stated.activations) <= {"step", "sigmoid"}):
        raise BadInput(f"these weights are for {stated.description}, not for steps from 0 to 1")
    return Network.of_planes(stated.planes, stated.output, stated.n)
