"""Proving and refuting claims."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from cubecut.exact.api.minima import require_restriction
from cubecut.exact.claims.claim import Claim
from cubecut.exact.claims.decision import Decision
from cubecut.exact.claims.files import CertificateClaim, claims_of
from cubecut.exact.claims.language import parse_quantity
from cubecut.exact.claims.lookup import Lookup
from cubecut.exact.evidence.certify import file_content
from cubecut.exact.files.lines import Selection
from cubecut.exact.linear.separation import UNRESTRICTED
from cubecut.exact.sat.splitting import Workplace, workplace
from cubecut.proofs import Restriction
from cubecut.runtime.deadline import DEFAULT_TIME_LIMIT, NEVER, Deadline
from cubecut.runtime.errors import BadInput
from cubecut.runtime.files import PathLike
from cubecut.runtime.folders import OutputFolder
from cubecut.runtime.options import (
    ModelOptions,
    TableOptions,
    takes_model_options,
    takes_table_options,
)

ClaimLike = Claim | PathLike


@takes_table_options
@takes_model_options
def verify(
    claim: ClaimLike,
    *,
    restriction: Restriction = UNRESTRICTED,
    shortcuts: bool = False,
    bias: str | None = None,
    labels: bool | None = None,
    readout: str | None = None,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    work: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    table: TableOptions,
    model_options: ModelOptions,
) -> Decision:
    """Prove or refute a claim in the language of docs/claims.md, or check a certificate's file.

    The `restriction`, `activation` and `shortcuts` hold where the claim does not say. `work`,
    `workers` and `scheduler` are `solve`'s. The other options say how to read the files of planes,
    targets and networks that the claim names.

    >>> verify("max_edges_cut(n=3, k=2) < 12").verdict
    'proved'
    >>> verify("cuts([x1 + x2 = 1], P12)")
    Decision(refuted: the planes cut 2 of 4 required edges, and miss (-1,-1)-(+1,-1))
    """
    require_restriction(restriction)
    deadline = Deadline(time_limit)
    lookup = _lookup(table, model_options, shortcuts, bias, labels, readout)
    only, *others = _claims(claim, lookup)
    if others:
        raise BadInput(f"{claim} holds {len(others) + 1} claims; verify_all decides them all")
    with workplace(work, workers, scheduler) as place:
        return only.decide(restriction, deadline, place)


@takes_table_options
@takes_model_options
def verify_all(
    claims: ClaimLike | Sequence[ClaimLike],
    *,
    out: PathLike | None = None,
    restriction: Restriction = UNRESTRICTED,
    shortcuts: bool = False,
    bias: str | None = None,
    labels: bool | None = None,
    readout: str | None = None,
    time_limit: float | None = None,
    work: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    table: TableOptions,
    model_options: ModelOptions,
) -> list[Decision]:
    """`verify` for several claims, files with one a line, or certificates. All are read first.

    `time_limit` is for all together; without it, each claim has 60 seconds. The folder `out` gets
    a certificate for each.

    >>> [decision.verdict for decision in verify_all(["S(2) == 2", "S(3) < 3"])]
    ['proved', 'refuted']
    """
    require_restriction(restriction)
    deadline = Deadline(time_limit)
    lookup = _lookup(table, model_options, shortcuts, bias, labels, readout)
    subjects = [claims] if isinstance(claims, Claim | str | os.PathLike) else claims
    parsed = [claim for subject in subjects for claim in _claims(subject, lookup)]
    files = [f"claim-{number}.json" for number in range(1, len(parsed) + 1)]
    folder = None if out is None else OutputFolder(Path(out), dict.fromkeys(files, "verify"))
    decided: dict[int, Decision] = {}
    with workplace(work, workers, scheduler) as place:
        for position, decision in _decisions(parsed, restriction, time_limit, deadline, place):
            path = decided[position].path if position in decided else None
            if folder and decision.certificate:
                (path,) = folder.write({files[position]: file_content(decision.certificate)})
            decided[position] = replace(decision, path=path)
    return list(decided.values())


@takes_table_options
def solve_quantity(
    quantity: str,
    *,
    restriction: Restriction = UNRESTRICTED,
    activation: str | None = None,
    shortcuts: bool = False,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    work: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    table: TableOptions,
) -> Decision:
    """The value of any quantity of `verify`, as a proved claim. If undecided, see its `bounds`.

    >>> solve_quantity("cover(3, skew=true)").claim
    'cover(3, skew=true) == 3'
    """
    require_restriction(restriction)
    deadline = Deadline(time_limit)
    lookup = _lookup(table, ModelOptions(activation=activation), shortcuts, None, None, None)
    claim = parse_quantity(quantity, lookup)
    with workplace(work, workers, scheduler) as place:
        decision = claim.decide(restriction, deadline, place)
    if decision and decision.bounds:
        return replace(decision, claim=f"{decision.claim} == {decision.bounds}")
    return decision


def _lookup(
    table: TableOptions,
    model_options: ModelOptions,
    shortcuts: bool,
    bias: str | None,
    labels: bool | None,
    readout: str | None,
) -> Lookup:
    return Lookup(
        selection=Selection.of(table),
        model_options=model_options,
        shortcuts=shortcuts,
        bias=bias,
        labels=labels,
        readout=readout,
    )


def _claims(subject: Any, lookup: Lookup) -> list[Claim]:
    if isinstance(subject, Claim):
        if lookup != Lookup():
            raise BadInput("this claim is read already; give its text or file with these options")
        return [subject]
    if not isinstance(subject, str | os.PathLike):
        raise BadInput("a claim is a text or a file's name; verify_all takes a list of them")
    return claims_of(subject, lookup)


def _decisions(
    claims: Sequence[Claim],
    restriction: Restriction,
    time_limit: float | None,
    deadline: Deadline,
    place: Workplace | None,
) -> Iterator[tuple[int, Decision]]:
    """Under one limit, each gets an equal share of what is left, so that a hard one starves none.

    One that used up its share is tried again, if the others have left it a much larger one.
    """
    waiting = deque((position, -1.0) for position in range(len(claims)))
    while waiting:
        position, had = waiting.popleft()
        claim = claims[position]
        if time_limit is None:
            share = NEVER if isinstance(claim, CertificateClaim) else Deadline(DEFAULT_TIME_LIMIT)
        else:
            share = deadline.within(deadline.seconds_left / (len(waiting) + 1))
        seconds = share.seconds_left
        if had >= 0 and (share.is_over or seconds < 1.5 * had):
            continue
        decision = claim.decide(restriction, share, place)
        yield position, decision
        if time_limit is not None and decision.verdict == "undecided" and share.is_over:
            waiting.append((position, seconds))
