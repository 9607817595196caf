"""The function that was found for a network without a target, in words."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import groupby

from cubecut.numeric.answers.errors import how_many
from cubecut.numeric.answers.sentences import Answer, Sentence
from cubecut.numeric.describing.functions import Identity
from cubecut.numeric.describing.spectra import Spectrum
from cubecut.numeric.inspection.result import Inspection
from cubecut.runtime.errors import counted, listed

_QUESTION, _MOST_NAMED, _LARGEST_DENOMINATOR = "What does it compute?", 6, 1024


def what_it_computes(found: Inspection, how: str, arithmetic: str) -> Answer:
    """`how` says how it is read, and `arithmetic` ends the sentence that says that it is proved."""
    identity, proof, target = found.request.identity, found.proof, found.target
    assert identity and proof is not None
    name = target.name
    meaning = identity.names[0].meaning if len(identity.names) == 1 else ""
    named = f"{name}, {meaning}" if meaning else name
    if proof:
        short = f"It computes {name}. That is proved {target.everywhere} ({how})."
        text = f"It computes {named}. That is proved {target.everywhere} ({how}), {arithmetic}"
        return Answer(
            _QUESTION, "", (Sentence(text, proof.certificate), *_nearest(found, identity)), short
        )
    score = found.scores.total
    inputs = counted(score.of, found.bases["outputs"].noun())
    agreement = f"They agree at {score.correct} of {inputs} ({how})"
    if proof.counterexample:
        verdict, failure = "", "No simple function was found that is exact."
        if identity.is_cut_short:
            verdict, failure = "Undecided.", "Time ran out while its function was sought."
        nearest = f"{failure} The nearest{' so far' if verdict else ''} is"
        text = f"{nearest} {named}. {agreement}, but are proved to differ."
        if found.errors and found.errors.is_exact:
            text = f"{nearest} {named}. They differ at {how_many(found.errors)} ({how})."
        return Answer(
            _QUESTION, verdict, (Sentence(text, proof.certificate),), f"{nearest} {name}."
        )
    text = f"It may compute {named}. {agreement}, but nothing is proved, as {proof.reason}."
    return Answer(_QUESTION, "Undecided.", (Sentence(text),), f"It may compute {name}.")


def _nearest(found: Inspection, identity: Identity) -> Iterator[Sentence]:
    if nearest := identity.nearest:
        inputs = counted(nearest.of, "sampled input" if nearest.is_sampled else "input")
        place = found.request.compared.text(nearest.differs_at)
        yield Sentence(
            f"The nearest simple function is {nearest.name}. They agree at {nearest.agrees} of "
            f"{inputs}, and differ at {place}."
        )


def about_spectra(found: Inspection) -> Iterator[str]:
    identity, names = found.request.identity, found.target.input_names
    if identity is None or len(identity.spectra) > _MOST_NAMED:
        return
    for number, spectrum in enumerate(identity.spectra, 1):
        if spectrum.influences:
            request = f"output {number}" if identity.spectra[1:] else "its answer"
            text = _spectrum_text(request, spectrum, names)
            if identity.basis.of == "guess":
                text = f"These figures are of the guess, and not of the network. {text}"
            yield text


def _spectrum_text(name: str, spectrum: Spectrum, names: tuple[str, ...]) -> str:
    def by_input(values: Mapping[int, Fraction]) -> str:
        parts = []
        for value, group in groupby(sorted(values, key=lambda x: -values[x]), values.__getitem__):
            inputs = [names[x - 1] for x in group]
            who = listed(inputs) if len(inputs) <= _MOST_NAMED else f"each of {len(inputs)} inputs"
            parts.append(f"{_number(value)} for {who}")
        return "; ".join(parts[:_MOST_NAMED]) + ("; .." if parts[_MOST_NAMED:] else "")

    largest = [
        f"{_number(value)} for {'*'.join(names[x - 1] for x in inputs) or 'the constant'}"
        for inputs, value in list(spectrum.fourier.items())[:_MOST_NAMED]
    ]
    return (
        f"Influences on {name} (how often a flip of an input changes it): "
        f"{by_input(spectrum.influences)}. Chow parameters, with +1 for true: a mean of "
        f"{_number(spectrum.mean)}; {by_input(spectrum.chow)}. Largest Fourier coefficients: "
        f"{'; '.join(largest)}."
    )


def _number(value: Fraction) -> str:
    return str(value) if value.denominator <= _LARGEST_DENOMINATOR else f"{float(value):.3g}"
