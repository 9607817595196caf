"""inspect."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from cubecut.cli import options as o
from cubecut.cli.output import DONE, REFUTED, UNDECIDED, showing_progress
from cubecut.cli.spread import model_flags, table_flags
from cubecut.runtime.deadline import DEFAULT_TIME_LIMIT, OPTIONAL_TIME_LIMIT, Deadline
from cubecut.runtime.errors import BadInput
from cubecut.runtime.files import suffix_of
from cubecut.runtime.outputs import require_replaceable

if TYPE_CHECKING:
    from cubecut.exact.files.lines import Selection
    from cubecut.exact.models.files.networks import NetworkFile
    from cubecut.exact.models.options import ModelOptions
    from cubecut.exact.targets.target import Target
    from cubecut.numeric.inspection.result import Findings

_STATUS = {"proved": DONE, "refuted": REFUTED, "undecided": UNDECIDED}


@table_flags
@model_flags
def inspect(
    subjects: Annotated[
        list[str],
        Argument(
            metavar="NET.. [TARGET..]",
            help="A network's file, several checkpoints, or a folder of them. Then a name, an "
            "expression, a truth table or a file: one for each output, or a file that has them "
            "all. Without a TARGET, the function that the network computes is sought.",
        ),
    ],
    certificate: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the proof here."),
    ] = None,
    readout: o.Readout = None,
    head: Annotated[
        int | None, Option(metavar="K", help="Only this output of the network, from 1.")
    ] = None,
    ablation: Annotated[
        str, Option(metavar="zero|mean", help="What stands in for the units outside a circuit.")
    ] = "zero",
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write a report, with its certificates, here.")
    ] = None,
    time_limit: Annotated[
        float | None,
        o.time_limit(
            "Seconds for all exact work. Default: 10; 60 with files to write, or a series."
        ),
    ] = None,
    n: o.Inputs = None,
    rows: Annotated[
        str | None, Option(metavar="FILE", help="The table that it was trained on, to score too.")
    ] = None,
    test: o.Test = None,
    holdout: o.HoldoutShare = None,
    seed: Annotated[int, Option(help="For the holdout.")] = 0,
    probe: o.Probe = None,
    workers: Annotated[
        int | None, Option(metavar="W", help="Local processes that share a hard proof.")
    ] = None,
    scheduler: o.Scheduler = None,
    as_json: o.AsJson = False,
    *,
    table: o.TableFlags,
    model: o.ModelFlags,
) -> None:
    """What does a trained network compute, is it right on every input, and with which units?"""
    with showing_progress():
        from cubecut import exact
        from cubecut.cli.training_pages import tell
        from cubecut.exact.notation.samples import Asked
        from cubecut.exact.targets.alignment import same_samples
        from cubecut.numeric.answers.presentation import Presentation
        from cubecut.numeric.api.inspection import subject_for
        from cubecut.numeric.inspection.sections import inspect_request
        from cubecut.numeric.training.sampling import held_out

        paths, targets = _divided(subjects)
        files = _read_networks(paths, model.choices)
        last = files[max(files)]
        selection = replace(table.selection(n), expected_inputs=last.imported.network.n)
        head = head or _head_for(last, targets, selection, readout)
        takes_all = last.imported.network.outputs > 1 and head is None
        selection = replace(selection, takes_all=takes_all)
        if test and holdout is not None:
            raise BadInput("give --test or --holdout, not both")
        is_asked = out or certificate or len(files) > 1
        default = DEFAULT_TIME_LIMIT if is_asked else OPTIONAL_TIME_LIMIT
        deadline = Deadline(default if time_limit is None else time_limit)
        subject = subject_for(
            {epoch: file.imported for epoch, file in files.items()},
            _target_for(last, targets, selection, model.domain),
            Asked(readout=readout, head=head, domain=model.domain),
            _read_target([rows], replace(selection, n=None)) if rows else None,
            _read_target([test], selection) if test else None,
            deadline,
        )
        if holdout is not None:
            parts = held_out(subject.target, holdout, seed)
            subject = replace(subject, rows=parts.train, test=parts.test)
        if last.run and len(files) == 1:
            run = last.run.model
            # A run with a holdout is told only if the command holds the same rows out.
            own = run.data if run.data.held_out_of else run.all_heads
            subject = subject.ending(run, is_its_task=same_samples(own, subject.compared))
        subject = replace(
            subject,
            probe=o.probe_point(probe, subject.target.n),
            ablation=ablation,
            file_name=paths[-1].absolute().name,
            wants_exact_answer=bool(out),
            command=subject.command or o.command_line(),
        )
        if certificate:
            if not subject.target.is_on_corners:
                raise BadInput(
                    f"{subject.target.name} holds points, and a certificate is about a function on "
                    "the cube; name that as the TARGET, and give the table with --rows"
                )
            require_replaceable(certificate)
        if out:
            from cubecut.study.folder import study_folder, write_study

            folder = study_folder(out, "inspect")
        account = Presentation(inspect_request(subject, deadline, workers, scheduler))
        proof, written = account.found.proof, list[Path]()
        if certificate and proof is not None and proof.certificate:
            written.append(exact.save_certificate(proof.certificate, certificate))
        if out:
            written += write_study(account, folder)
    tell(account, written, as_json, _status(account.found))


def _status(found: "Findings") -> int:
    """Points have only a score. Without a target, only a guess at the function can be refuted."""
    if found.proof is None or (found.subject.identity and found.proof.verdict == "refuted"):
        return DONE
    return _STATUS[found.proof.verdict]


def _divided(subjects: list[str]) -> tuple[list[Path], list[str]]:
    """Networks come first."""
    from cubecut.exact.files.any_target import is_network_file

    count = 1
    while count < len(subjects) and is_network_file(subjects[count]):
        count += 1
    if count == len(subjects) > 1 and len({suffix_of(Path(each)) for each in subjects}) > 1:
        count -= 1  # checkpoints are files of one kind
    return list(map(Path, subjects[:count])), subjects[count:]


def _read_networks(paths: list[Path], choices: "ModelOptions") -> dict[int, "NetworkFile"]:
    from cubecut.exact.models.files.networks import checkpoint_files, network_file
    from cubecut.numeric.storage.runs import run_file

    if len(paths) == 1 and not os.path.isdir(run_file(paths[0])):
        return {0: network_file(paths[0], choices)}
    return checkpoint_files(paths if len(paths) > 1 else paths[0], choices)


def _target_for(
    file: "NetworkFile", targets: list[str], selection: "Selection", domain: str | None
) -> "Target | list[Target | str] | None":
    """A run has its own. Beside a domain, any text but a file's name is left for that to read."""
    from cubecut.exact.files.any_target import is_file_name, target_in

    if not targets:
        return file.run.model.all_heads if file.run else None
    if domain is None:
        return _read_target(targets, selection)
    return [target_in(text, selection) if is_file_name(text) else text for text in targets]


def _read_target(targets: list[str], selection: "Selection") -> "Target":
    from cubecut.exact.files.any_target import target_in
    from cubecut.exact.targets.alignment import joined

    return joined([target_in(target, selection) for target in targets])


def _head_for(
    file: "NetworkFile", targets: list[str], selection: "Selection", readout: str | None
) -> int | None:
    """Where the network has as many outputs as the file, --output picks one of both."""
    network = file.imported.network
    is_class = (readout or network.readout) == "class"
    if selection.output is None or network.outputs == 1 or is_class or len(targets) != 1:
        return None
    chosen = _read_target(targets, selection).name
    try:
        names = _read_target(targets, replace(selection, output=None, takes_all=True)).names
    except BadInput:  # the other columns need not be targets at all
        return None
    return names.index(chosen) + 1 if len(names) == network.outputs and chosen in names else None
