"""Claims about the most edges that some number of planes cut."""

import re
from dataclasses import dataclass

from cubecut.exact.claims.arguments import one_target, whole_number
from cubecut.exact.claims.claim import Claim, Statement, bounds_in_words
from cubecut.exact.claims.decision import Decision
from cubecut.exact.claims.lookup import Lookup
from cubecut.exact.evidence.quantities import Bounds
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.sat.splitting import Workplace
from cubecut.exact.solving.most_edges import bound_most_edges
from cubecut.proofs import Restriction
from cubecut.proofs.checker.statement import MAX_PARITY_INPUTS
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, counted, require_integer


@dataclass(frozen=True)
class MostEdgesClaim(Claim):
    """max_edges_cut(n, k) or max_edges_cut(TARGET, k)"""

    subject: BooleanFunction | int
    k: int

    is_quantity = True
    options = ("n", "k")

    @classmethod
    def read(cls, statement: Statement, lookup: Lookup) -> Claim:
        values, options = list(statement.arguments.values), statement.arguments.options
        if "k" not in options and len(values) > 2:
            raise BadInput("after a name with commas, write the number of planes as k=..")
        planes = options.get("k") or (values.pop() if values else "")
        if not planes or bool(values) == ("n" in options):
            raise BadInput("max_edges_cut takes two arguments, as in max_edges_cut(n=3, k=2)")
        k = whole_number(planes, "k", 1 << 20)
        first = ",".join(values)
        if values and not re.fullmatch("-?[1-9][0-9]*|0", first):
            return cls(statement, lookup.function(one_target(values)), k)
        n = whole_number(options.get("n", first), "n", MAX_PARITY_INPUTS)
        if k > 1:
            require_integer("n, for more than one plane,", n, 1, cube.MAX_INPUTS)
        return cls(statement, n, k)

    def _decide(
        self, restriction: Restriction, deadline: Deadline, place: Workplace | None
    ) -> Decision:
        subject, comparison = self.subject, self.comparison
        found = bound_most_edges(
            subject, self.k, restriction, deadline, comparison.is_settled_by, place
        )
        if isinstance(subject, int):
            function, edges = None, f"edges of the {subject}-cube"
        else:
            function, edges = subject, f"required edges of {subject.label}"
        what = f"the most {edges} cut by {counted(self.k, 'plane')}"
        needs_planes = not comparison.is_settled_by(Bounds(0, found.edges.upper))
        return self._decision(
            comparison.truth(found.edges),
            bounds_in_words(what, found.edges, restriction, found.stopped),
            found.certificate,
            planes=found.planes if needs_planes else (),
            function=function,
            bounds=found.edges,
        )
