"""The form of an answer."""

from dataclasses import dataclass

from cubecut.proofs import Certificate


class Extra(str):
    """A detail that the short answer may leave out: no assumption, caveat or open verdict."""


@dataclass(frozen=True)
class Sentence:
    text: str
    certificate: Certificate | None = None


@dataclass(frozen=True)
class Answer:
    """`verdict` is a word or two, and empty where the question has no yes or no.

    `short` follows it where there is room for one line only.
    """

    question: str
    verdict: str
    sentences: tuple[Sentence, ...]
    short: str = ""

    def __str__(self) -> str:
        parts = [self.question, self.verdict, *(sentence.text for sentence in self.sentences)]
        return " ".join(filter(None, parts))
