"""The questions that every answer opens with.

Is it right on every input, which units does it need, and how few could do it? What it has, what it
needs and the minimum are three numbers, and each sentence stands beside its own certificate.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from cubecut.exact import Bounds
from cubecut.exact.networks.alignment import same_samples
from cubecut.exact.proving.prover import Proof
from cubecut.exact.proving.readings import formats_asked, way_of_reading
from cubecut.numeric.answers.series import Series
from cubecut.numeric.inspection.findings import Findings, Score
from cubecut.numeric.runs.run import TrainingRun
from cubecut.proofs import Certificate
from cubecut.runtime.errors import counted

THRESHOLD_READING = "threshold reading (each {} replaced by a step)"
MOST_INPUTS_SPELLED = 8
_OF_MATRICES = {"layout", "layers", "slope"}
_LEARNS = "Did it learn?"


@dataclass(frozen=True)
class Sentence:
    text: str
    certificate: Certificate | None = None


@dataclass(frozen=True)
class Answer:
    """`verdict` is a word or two, and empty where the question has no yes or no."""

    question: str
    verdict: str
    sentences: tuple[Sentence, ...]

    def __str__(self) -> str:
        parts = [self.question, self.verdict, *(sentence.text for sentence in self.sentences)]
        return " ".join(filter(None, parts))


def headline(found: Findings) -> list[Answer]:
    return [
        *_how_it_runs(found),
        *_how_it_scores(found),
        *three_answers(found),
        *_minimum_as_steps(found),
    ]


def three_answers(found: Findings) -> list[Answer]:
    return [_is_it_right(found), _what_it_needs(found), *_is_that_the_minimum(found)]


def _how_it_runs(found: Findings) -> Iterator[Answer]:
    run = found.live_run
    if run and run.first:
        text = (
            f"Run in {found.subject.reading.number_format}, the model itself is right at "
            f"{run.correct} of {counted(run.inputs, 'input')}. Rounding changes its score at "
            f"{run.differences} of them, first at {found.subject.compared.text(run.first)}."
        )
        yield Answer("Does it run as in exact arithmetic?", "No.", (Sentence(text),))


def _how_it_scores(found: Findings) -> Iterator[Answer]:
    if run := found.subject.moving_run:
        yield _did_it_learn(found, run)
    elif series := Series.of(found):
        yield _did_the_checkpoints_learn(found, series)
    elif said := tuple(map(Sentence, scores(found))):  # a proof may leave nothing to add
        yield Answer("How does it score?", "", said)


def scores(found: Findings) -> Iterator[str]:
    """Where a proof stands for the count, the next answer gives it."""
    score, rows, basis = found.scores.compared, found.subject.compared, found.scores.basis
    if basis != "proved" or rows.held_out_of:
        noun = rows.noun if rows.is_listable else "input"
        if basis == "sampled" and score == found.scores.total:
            noun = "sampled input"
        total = counted(score.of, noun)
        if rows.is_boolean and not rows.is_complete:
            total += " with a target"
        each = " in all its outputs" if len(found.scores.outputs) > 1 else ""
        text = f"The {found.network} network is right{each} at {score.correct} of {total}"
        if found.as_steps and found.as_steps.scores.compared.of == score.of:
            text += f", and its {_threshold_reading(found)} at {found.correct.threshold}"
        yield f"{text}."
    yield from scores_elsewhere(found)


def _threshold_reading(found: Findings) -> str:
    return THRESHOLD_READING.format(found.network.kind)


def scores_elsewhere(found: Findings) -> Iterator[str]:
    """On other rows than those of the first sentence, and in another reading."""
    subject, on_rows, on_test = found.subject, found.scores.on_rows, found.scores.on_test
    if on_rows and not subject.own_run and not subject.compared.held_out_of:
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
    if not found.opposing:
        yield from found.hints


def _did_it_learn(found: Findings, run: TrainingRun) -> Answer:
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
    return Answer(_LEARNS, verdict if score.is_perfect else "No.", sentences)


def _did_the_checkpoints_learn(found: Findings, series: Series) -> Answer:
    verdict, on_rows = "", found.scores.on_rows
    if found.proof:
        verdict = "Yes."
    elif on_rows:
        verdict = "Yes, on its training rows." if on_rows.is_perfect else "No."
    return Answer(_LEARNS, verdict, tuple(map(Sentence, [*scores(found), *series.summary])))


def _is_it_right(found: Findings) -> Answer:
    question, network, proof = "Is it right on every input?", found.network, found.proof
    if proof is None:
        text = f"That does not apply, nor does a minimum: {found.absent['proof']}."
        return Answer(question, "", (Sentence(text),))
    if proof:
        verdict = "Yes." if found.target.is_complete else "Yes, where there is a target."
        text = f"The {network} network is proved right {found.target.everywhere}"
        text += f", in exact arithmetic{_in_floats(found, proof)}"
    elif proof.counterexample:
        place = proof.place(network) if is_spelled(found) else "the input given below"
        verdict = "No."
        text = f"The {network} network is proved wrong at {place}, in exact arithmetic."
    else:
        verdict, text = "Undecided.", f"It is neither proved nor refuted, as {proof.reason}."
    own = Sentence(text, proof.certificate)
    if not found.opposing:
        return Answer(question, verdict, (own,))
    return _beside_other_readings(found, Answer(question, verdict, (own,)))


def is_spelled(found: Findings) -> bool:
    """Is a counterexample short enough for the headline?"""
    return found.network.n <= MOST_INPUTS_SPELLED or bool(found.target.domain.variables)


def _in_floats(found: Findings, proof: Proof) -> str:
    """The end of the sentence that says that it is proved right."""
    text = f" and as it runs in {' or '.join(proof.holds_in)}." if proof.holds_in else "."
    unproved = [name for name in formats_asked(found.subject.reading) if name not in proof.holds_in]
    if unproved:
        text += f" That is not proved for {' or '.join(unproved)}, where rounding may change it."
    return text


def _beside_other_readings(found: Findings, answer: Answer) -> Answer:
    """The verdict names its reading, unless it is yes, and only the coding or the units differ."""
    assumed = found.subject.reading.assumed
    others = sorted(found.opposing, key=lambda other: not other.options.keys() & _OF_MATRICES)
    own = way_of_reading({option: assumed[option] for option in others[0].options})
    verdict = f"{_capitalised(own)}, {answer.verdict.lower()}"
    ways = ", or ".join(map(str, others))
    if not found.proof:
        other = Sentence(f"{_capitalised(ways)}, it is proved right.")
        as_read = replace(answer.sentences[0], text=f"As read, t{answer.sentences[0].text[1:]}")
        return Answer(answer.question, verdict, (other, as_read))
    other = Sentence(f"That rests on what was assumed: {ways}, it is proved wrong.")
    if not others[0].options.keys() & _OF_MATRICES:
        verdict = answer.verdict
    return Answer(answer.question, verdict, (*answer.sentences, other))


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def _what_it_needs(found: Findings) -> Answer:
    has, proof, circuit = len(found.units), found.proof, found.circuit
    text, certificate = f"It has {has}.", None
    if proof is not None and circuit is None:
        text += " What it needs is asked only once it is proved right."
    elif proof is not None and circuit is not None and len(circuit) < has:
        certificate = proof.certificate
        text = (
            f"It has {has}, and needs {_needed(len(circuit), found.fewest)} (its circuit): with "
            "the others set to 0, it is still proved right."
        )
    elif circuit is not None and has:
        text = f"It has {has}, and none was found that it can spare."
    if circuit is not None and not circuit.is_finished:
        text += " Time ran out before every unit was tried."
    return Answer("How many hidden units?", "", (Sentence(text, certificate),))


def _needed(count: int, fewest: Bounds | None) -> str:
    """Units are dropped greedily, so only the minimum shows that fewer of them cannot do."""
    return f"at most {count}" if count > (fewest.lower if fewest else 0) else str(count)


def _is_that_the_minimum(found: Findings) -> Iterator[Answer]:
    has, minimum = len(found.units), found.minimum
    needs = None if found.circuit is None else len(found.circuit)
    if minimum:
        units = str(minimum.architecture)
        if minimum.architecture.activation not in found.network.activations:
            units += f", which do what {found.network.kind} units do"
        kind = f"its architecture ({units})"
        if found.layers_without_biases:
            kind = f"{units}, with biases,"
        verdict, said = against_minimum(has, needs, minimum.width, kind, minimum.certificate)
        if found.layers_without_biases and verdict != "Yes.":
            verdict, said = _without_biases(found, verdict, said)
    elif found.target.is_on_corners and has:
        verdict = "No, its circuit is smaller." if needs is not None and needs < has else ""
        reason = found.absent.get("minimum", "solve can seek it")
        said = [Sentence(f"The minimum is not known: {reason}.")]
    else:
        return
    yield Answer(f"Is {has} the minimum?", verdict, tuple(said))


def _without_biases(
    found: Findings, verdict: str, said: list[Sentence]
) -> tuple[str, list[Sentence]]:
    """A lower bound holds for it all the same, but it may have no smaller network."""
    names = {1: "hidden layer", 2: "output layer"}
    layers = " or ".join(names[number] for number in found.layers_without_biases)
    text = (
        f"This network has no biases in its {layers}, and without them the minimum may be larger."
    )
    if verdict == "No." and len(found.circuit or found.units) == len(found.units):
        verdict = "Undecided."
    return verdict, [*said, Sentence(text)]


def _minimum_as_steps(found: Findings) -> Iterator[Answer]:
    steps = found.as_steps
    if steps is None or steps.proof is None:
        return
    question = "And the minimum as steps?"
    if not same_samples(found.target, steps.target):
        question = "And the minimum as steps, for the training rows alone?"
    needs, said = _what_the_steps_need(found, steps)
    verdict = ""
    if minimum := steps.minimum:
        kind = "steps with shortcuts" if minimum.architecture.shortcuts else "steps"
        kind += ", shared by all heads," if len(steps.scores.outputs) > 1 else " (the width)"
        has = len(found.units)
        verdict, more = against_minimum(
            has, needs, minimum.width, kind, minimum.certificate, "that reading"
        )
        said += more
    yield Answer(question, verdict, tuple(said))


def _what_the_steps_need(found: Findings, steps: Findings) -> tuple[int | None, list[Sentence]]:
    """How many of them are proved to do, if the threshold reading is right."""
    assert steps.proof is not None
    has, whole, core = len(found.units), found.in_integers, found.needed_in_integers
    is_right = f"Its threshold reading is right with the {counted(has, 'unit')} that it has."
    if whole:
        said = [Sentence(is_right, whole.certificate)]
        if core and core.width < has:
            text = f"With a new output unit, it needs {_needed(core.width, found.width)}."
            said.append(Sentence(text, core.certificate))
        return (core or whole).width, said
    if steps.circuit is None:
        state = "proved wrong" if steps.proof.counterexample else "neither proved nor refuted"
        return None, [Sentence(f"Its threshold reading is {state}.", steps.proof.certificate)]
    needs = len(steps.circuit)
    if needs < has:
        is_right += f" With the others set to 0, it needs {_needed(needs, steps.fewest)}."
    return needs, [Sentence(is_right, steps.proof.certificate)]


def against_minimum(
    has: int,
    needs: int | None,
    fewest: Bounds,
    kind: str,
    certificate: Certificate | None,
    subject: str = "it",
) -> tuple[str, list[Sentence]]:
    """Are the units that it has the fewest of their `kind`? `needs` is None unless it is right."""
    value = f"undecided: at least {fewest.lower}" if fewest.lower else "undecided"
    if fewest.settled:
        value = str(fewest)
    elif needs == fewest.lower:
        value = f"at least {needs}"  # all that the certificate says; the network shows the rest
    elif fewest.upper is not None and fewest.upper <= (has if needs is None else needs - 1):
        value += f", and at most {fewest.upper}"
    stated = Sentence(f"The minimum for {kind} is {value}.", certificate)
    if has < fewest.lower:
        return "Too few.", [stated, Sentence(f"With {has}, no training can make {subject} right.")]
    if needs is None:
        return "", [stated]
    if needs == fewest.lower:
        said = [stated]
        if not fewest.settled:
            said.append(Sentence(f"Since {needs} will do, it is exactly that."))
        if needs < has:
            units = counted(needs, "unit")
            said.append(
                Sentence(f"The network would be minimal with only the {units} that it needs.")
            )
        return "No." if needs < has else "Yes.", said
    is_beaten = needs < has or (fewest.upper is not None and fewest.upper < has)
    return "No." if is_beaten else "Undecided.", [stated]
