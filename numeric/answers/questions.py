"""The questions that every answer opens with. Each sentence stands beside its own certificate."""

from collections.abc import Iterator

from cubecut.exact.network_proofs.floats import format_of
from cubecut.exact.network_proofs.prover import Proof
from cubecut.numeric.answers import sizes
from cubecut.numeric.answers.circuits import what_suffices
from cubecut.numeric.answers.errors import about_an_estimate, how_many
from cubecut.numeric.answers.functions import what_it_computes
from cubecut.numeric.answers.sentences import Answer, Sentence
from cubecut.numeric.answers.series import Checkpoints
from cubecut.numeric.inspection.result import Inspection, Score
from cubecut.numeric.runs.run import Run
from cubecut.runtime.errors import argument, counted, listed

THRESHOLD_READING = "threshold reading (each {} replaced by a step)"
MOST_INPUTS_SPELLED = 8
_READOUTS = {
    "logit": "1 for a logit above 0",
    "value": "1 for a value above 1/2",
    "class": "the largest output wins",
}
_LEARNS, _MOST_HEADS_NAMED = "Did it learn?", 3


def headline(found: Inspection) -> list[Answer]:
    return [
        *_how_it_runs(found),
        *_how_it_scores(found),
        *three_answers(found),
        *sizes.minimum_as_steps(found),
    ]


def three_answers(found: Inspection) -> list[Answer]:
    return [_is_it_right(found), what_suffices(found), *sizes.is_that_the_minimum(found)]


def _how_it_runs(found: Inspection) -> Iterator[Answer]:
    run = found.live_run
    if run and run.first:
        text = run.sentence(found.request.reading, found.target)
        short = f"Rounding changes its score at {counted(run.differences, 'input')}."
        yield Answer("Does it run as in exact arithmetic?", "No.", (Sentence(text),), short)


def _how_it_scores(found: Inspection) -> Iterator[Answer]:
    run, series = found.request.moving_run, Checkpoints.of(found)
    if found.request.identity:
        if series:
            yield _how_it_changed(series)
    elif run:
        yield _did_it_learn(found, run)
    elif series:
        yield _did_the_checkpoints_learn(found, series)
    elif said := tuple(map(Sentence, scores(found))):  # a proof may leave nothing to add
        score, noun = found.scores.compared, found.bases["correct.sigmoid"].noun(found.target.noun)
        short = f"It gets {score.correct} of {counted(score.of, noun)} right."
        if _has_missed_its_errors(found):
            short = said[0].text
        yield Answer("How does it score?", "", said, short + _test_in_short(found))


def _how_it_changed(series: Checkpoints) -> Answer:
    """A target that was taken from the last checkpoint cannot show that it has learned."""
    short = "That takes a target, and none was given."
    text = f"{short} The checkpoints are held against the function that was found for the last."
    return Answer(_LEARNS, "", tuple(map(Sentence, [text, *series.summary])), short)


def _test_in_short(found: Inspection) -> str:
    test = found.scores.on_test
    if test is None:
        return ""
    return f" Of {counted(test.of, f'test {found.target.noun}')}, it gets {test.correct} right."


def scores(found: Inspection) -> Iterator[str]:
    """Where a proof stands for the count, or refutes a sample, the next answer gives it."""
    score, rows, bases = found.scores.compared, found.request.compared, found.bases
    basis = bases["correct.sigmoid"]
    if basis.how != "proved" and not _has_missed_its_errors(found):
        is_listed = rows.is_listable and basis.is_certain
        total = counted(score.of, basis.noun(rows.noun if is_listed else "input"))
        if rows.is_boolean and not (rows.is_complete or basis.training_rows_only):
            total += " with a target"
        each = " in all its outputs" if len(found.scores.outputs) > 1 else ""
        text = f"The {found.network.full_name} is right{each} at {score.correct} of {total}"
        if found.as_steps and found.as_steps.scores.compared.of == score.of:
            text += f", and its {_threshold_reading(found)} at {found.correct.threshold}"
        yield f"{text}."
    yield from scores_elsewhere(found)


def _has_missed_its_errors(found: Inspection) -> bool:
    """It is proved wrong somewhere, and is right on the whole sample."""
    is_sampled = found.bases["correct.sigmoid"].how == "sampled"
    return bool(
        is_sampled and found.scores.compared.is_perfect and found.errors and found.errors.lower
    )


def _threshold_reading(found: Inspection) -> str:
    return THRESHOLD_READING.format(found.network.kind)


def scores_elsewhere(found: Inspection) -> Iterator[str]:
    """On other rows than those of the first sentence, and in another reading."""
    request, on_rows, on_test = found.request, found.scores.on_rows, found.scores.on_test
    if on_rows and not request.own_run and not request.compared.held_out_of:
        yield f"Of its {on_rows.of} training rows, it gets {on_rows.correct} right."
    if on_test:
        seen = found.scores.test_seen
        rows = counted(on_test.of, f"{'unseen' if seen == 0 else 'test'} {found.target.noun}")
        if seen:
            rows += f" ({seen} of them are not unseen)"
        text = f"Of {rows}, it gets {on_test.correct} right"
        if found.as_steps and found.as_steps.scores.on_test:
            text += f", and {found.as_steps.scores.on_test.correct} as steps"
        yield f"{text}."
    yield from found.hints


def _did_it_learn(found: Inspection, run: Run) -> Answer:
    def right_at(score: Score, since: int | None, rows: str = "") -> str:
        if not score.is_perfect or since is None:
            return f"at {score.correct} of {score.of}{rows}"
        return f"at all {score.of}{rows} from epoch {since}"

    score = found.on_training_rows
    noun = "row" if found.target.is_on_corners else "point"
    if run.settings:
        noun = f"training {noun}"
    rows = f" {noun}" if score.of == 1 else f" {noun}s"
    if run.watch.kept_heads:
        rows += f" of {run.data.name}"
    own = right_at(score, run.solved_at.sigmoid, rows)
    text = f"The {found.network.kind} network is right {own}"
    if found.as_steps:
        as_steps = right_at(found.as_steps.on_training_rows, run.solved_at.threshold)
        text += f", and its {_threshold_reading(found)} {as_steps}"
    has_other_rows = bool(run.test) or not run.data.is_complete
    verdict = f"Yes, on its {noun}s." if has_other_rows else "Yes."
    sentences = tuple(map(Sentence, [f"{text}.", *scores_elsewhere(found)]))
    short = f"It is right {own}.{_test_in_short(found)}"
    return Answer(_LEARNS, verdict if score.is_perfect else "No.", sentences, short)


def _did_the_checkpoints_learn(found: Inspection, series: Checkpoints) -> Answer:
    verdict, on_rows = "", found.scores.on_rows
    if found.proof:
        verdict = "Yes."
    elif on_rows:
        verdict = "Yes, on its training rows." if on_rows.is_perfect else "No."
    said, since = [*scores(found), *series.summary], series.proved_from
    short = said[-1] if since is None else f"It is proved right from epoch {since}."
    return Answer(_LEARNS, verdict, tuple(map(Sentence, said)), short + _test_in_short(found))


def _is_it_right(found: Inspection) -> Answer:
    question, network, proof = "Is it right on every input?", found.network, found.proof
    if proof is None:
        text = f"That does not apply, nor does a minimum: {found.absent['proof']}."
        return Answer(question, "", (Sentence(text),), "That does not apply to points.")
    how = how_it_is_read(found)
    if found.request.identity:
        return what_it_computes(found, how, f"in exact arithmetic{_in_floats(found, proof)}")
    if proof:
        verdict = "Yes." if found.target.is_complete else "Yes, where there is a target."
        where = f"{found.target.everywhere} ({how}), in exact arithmetic"
        short = f"That is proved {where}."
        text = f"The {network.full_name} is proved right {where}{_in_floats(found, proof)}"
    elif proof.counterexample:
        place = proof.place(network) if is_spelled(found) else "the input given below"
        verdict, wrong = "No.", f"proved wrong{_failing_heads(found, proof)} at {place} ({how})"
        short, text = (
            f"It is {wrong}.",
            f"The {network.full_name} is {wrong}, in exact arithmetic.",
        )
    else:
        verdict, short = "Undecided.", "It is neither proved nor refuted."
        text = f"{short[:-1]}, as {proof.reason}."
    said = [Sentence(text, proof.certificate), *_how_often_it_is_wrong(found)]
    if proof.counterexample and found.errors and found.errors.is_exact:
        has_heads = len(found.scores.outputs) > 1  # then it matters which one fails
        short = f"{short} {said[1].text}" if has_heads else f"{said[1].text[:-1]} ({how})."
    return Answer(question, verdict, tuple(said), short)


def _how_often_it_is_wrong(found: Inspection) -> Iterator[Sentence]:
    errors, target = found.errors, found.target
    assert errors
    noun = "inputs" if target.is_complete else "inputs that have a target"
    if errors.lower == 1 and errors.upper == errors.of > 1:
        limit = argument("time_limit")
        yield Sentence(f"A proved count of its errors seems out of reach within the {limit}.")
    elif errors.lower:
        text = f"It is wrong at {how_many(errors, noun)}"
        if not errors.is_exact:
            text += f": the count was not finished, and a larger {argument('time_limit')} may help"
        yield Sentence(f"{text}.", found.certificate)
    if errors.estimate:
        yield Sentence(about_an_estimate(errors.estimate))


def how_it_is_read(found: Inspection) -> str:
    """The coding, the order of bits and the readout, which are part of the question."""
    return f"{how_inputs_are_read(found)}; {_READOUTS[found.network.readout or 'logit']}"


def how_inputs_are_read(found: Inspection) -> str:
    network, variables = found.network, found.target.domain.variables
    parts = [f"{network.coding.words} inputs"]
    if found.target.domain.tokens and found.request.reading.takes_indices:
        parts = ["tokens as indices"]
    elif found.target.domain.tokens:
        parts = [f"tokens one-hot as {network.coding.words}"]
    orders = {
        each.name: "lowest" if each.weights[0] == 1 else "highest"
        for each in variables
        if each.kind != "token" and each.size > 1
    }
    if len(set(orders.values())) == 1:
        parts.append(f"{next(iter(orders.values()))} bit first")
    else:
        parts += [f"{order} bit of {name} first" for name, order in orders.items()]
    return "; ".join(parts)


def _failing_heads(found: Inspection, proof: Proof) -> str:
    if len(found.scores.outputs) == 1:
        return ""
    names = [found.target.names[output - 1] for output in proof.failing]
    if len(names) > _MOST_HEADS_NAMED:
        names = [names[0], f"{len(names) - 1} more outputs"]
    return f" for {listed(names)}"


def is_spelled(found: Inspection) -> bool:
    """Is a counterexample short enough for the headline?"""
    return found.network.n <= MOST_INPUTS_SPELLED or bool(found.target.domain.variables)


def _in_floats(found: Inspection, proof: Proof) -> str:
    """The end of the sentence that says that it is proved right."""
    name = format_of(found.request.reading)
    if name not in proof.holds_in:
        return f". That is not proved for {name}, where rounding may change it."
    return (
        f" and as it runs in {name} (not TF32)."
        if name == "float32"
        else f" and as it runs in {name}."
    )
