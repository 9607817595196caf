"""What stands between a claim's brackets: values, and options of the form key=value."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import pairwise

from cubecut.runtime.errors import BadInput, brief, require_integer

_ASSIGNMENT = re.compile(r"(?P<key>[^\W\d][\w -]*?) ?=(?![=>]) ?(?P<value>.*)")
_NO_FORMULA = re.compile(r"""['"]?[\w.-]*['"]?|[^A-Za-z]*""")
_LEADING_WORD = re.compile(r"-*(?P<word>[A-Za-z][\w -]*?)(?: ?[=:<>!].*| [0-9]+)?")
_PARITY = re.compile("['\"]?[Pp][0-9,]+")
_LIKENESS = 0.8


@dataclass(frozen=True)
class Arguments:
    values: tuple[str, ...] = ()
    options: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, text: str, keys: Collection[str], all_keys: Collection[str]) -> "Arguments":
        """`keys` are this claim's options. Nothing like one of `all_keys` becomes a value."""
        values: list[str] = []
        options: dict[str, str] = {}
        for part in _split(text):
            assignment = _ASSIGNMENT.fullmatch(part)
            key = assignment["key"].lower() if assignment else ""
            if assignment and key in keys:
                if key in options:
                    raise BadInput(f"{key} is given twice")
                options[key] = unquoted(assignment["value"])
            else:
                _require_no_option(part, keys, all_keys)
                values.append(part)
        return cls(tuple(values), options)

    def flag(self, key: str, default: bool = False) -> bool:
        word = self.options.get(key, str(default)).lower()
        if word not in ("true", "false"):
            raise BadInput(f"{key} must be true or false, not {brief(word)}")
        return word == "true"


def _require_no_option(part: str, keys: Collection[str], all_keys: Collection[str]) -> None:
    """A target may have a name, as in F = a & b, so an unknown option could pass for one."""
    choices = f"the options here are {', '.join(f'{key}=..' for key in keys)}"
    assignment = _ASSIGNMENT.fullmatch(part)
    is_option = assignment is not None and _NO_FORMULA.fullmatch(assignment["value"]) is not None
    if leading := _LEADING_WORD.fullmatch(part):
        word = re.sub("[ -]", "_", leading["word"].lower())
        words = [key for key in all_keys if len(key) > 1]  # n and k are also names of inputs
        is_option |= bool(get_close_matches(word, words, cutoff=_LIKENESS))
    if is_option:
        raise BadInput(f"{brief(part)} is no option: {choices} (if it is a target, quote it)")


def _split(text: str) -> list[str]:
    """At the commas outside all brackets. A name like P1,2,10 comes in parts."""
    depth, commas = 0, [-1]
    for position, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth == 0:
            commas.append(position)
    return [text[start + 1 : end].strip() for start, end in pairwise([*commas, len(text)])]


def one_target(parts: Sequence[str]) -> str:
    return unquoted(",".join(parts))


def target_texts(parts: Sequence[str]) -> list[str]:
    """A bare number goes on with the name before it, as in P1,2,10."""
    if not parts:
        raise BadInput("there is no target")
    texts: list[str] = []
    for part in parts:
        if texts and re.fullmatch("[0-9]*['\"]?", part) and _PARITY.fullmatch(texts[-1]):
            texts[-1] += f",{part}"
        else:
            texts.append(part)
    return list(map(unquoted, texts))


def whole_number(text: str, name: str, most: int) -> int:
    if not re.fullmatch("-?[0-9]{1,18}", text):
        raise BadInput(f"{name} must be a whole number, not {brief(text)}")
    return require_integer(name, int(text), 1, most)


def unquoted(text: str) -> str:
    quoted = re.fullmatch(r"""(['"])(.*)\1""", text.strip())
    return quoted[2] if quoted else text.strip()
