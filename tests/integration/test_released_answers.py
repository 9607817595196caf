"""The commands that release 0.2 answered give the same JSON, and may add to it."""

import json

import pytest
import surface
from support import FROZEN

# Sentences may be reworded, and a command may write more files.
FREE = {"text", "notes", "hints", "paths", "undecided", "why_unsettled", "checker"}
# Any sound evidence will do: another counterexample or witness, another margin, a smaller circuit.
FREE |= {"statement", "counterexample", "witness", "margin", "circuit"}
# Release 0.2 answered these of another network than the user's, or of only some of its units.
CORRECTED = {
    "train P12 --activation tanh": ("architecture", "planes", "network"),
    "study P12 --n 24": ("units",),
    "inspect tanh.json": ("activation", "cuts", "lines"),
}


def may_differ(before, key):
    """The release's own version, and a score on a random sample."""
    is_sampled = key == "outputs" and before.get("basis") == "sampled"
    return is_sampled or (key, before[key]) == ("version", "0.2.0")


def differences(before, now, place):
    """What was null may have been filled in. Doubles may round otherwise on another machine."""
    if isinstance(before, dict) and isinstance(now, dict):
        for key, entry in before.items():
            if key not in now:
                yield f"{place}.{key} is gone"
            elif key not in FREE and not may_differ(before, key):
                yield from differences(entry, now[key], f"{place}.{key}")
    elif isinstance(before, list) and isinstance(now, list) and len(before) == len(now):
        for index, pair in enumerate(zip(before, now, strict=True)):
            yield from differences(*pair, f"{place}[{index}]")
    elif isinstance(before, float):
        if now != pytest.approx(before, rel=1e-6, abs=1e-6):
            yield f"{place} was {before}, and is {now}"
    elif before is not None and before != now:
        yield f"{place} was {before}, and is {now}"


def test_the_answers_of_0_2(cubecut):
    def run(*words):
        outcome = cubecut(*words)
        return outcome.status, outcome.out

    released = json.loads((FROZEN / "surface-2/answers.json").read_text())
    for command, answer in released.items():
        for start, keys in CORRECTED.items():
            if command.startswith(start):
                answer["json"] |= dict.fromkeys(keys)
    assert list(differences(released, surface.answers(run), "")) == []
