"""Text and formulas for LaTeX without any package. A user's names never become commands."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

_MATH = {"⊕": "oplus", "∧": "wedge", "¬": "neg", "\N{LOGICAL OR}": "vee", "→": "to"}
_ESCAPES = {
    **{sign: "\\" + sign for sign in "&%#_{}"},
    # Braces keep these from a ligature, and from being an argument of the \\ before them.
    **{sign: f"{{{sign}}}" for sign in "[*`"},
    **{sign: f"$\\{name}$" for sign, name in _MATH.items()},
    "\\": r"\textbackslash{}",
    "$": r"\textup{\char36}",  # \$ comes from a font that may be installed only as Type 3
    "^": r"\^{}",
    "~": r"\~{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r'\texttt{"}',
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "æ": r"\ae{}",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
_GREEK = re.compile(r"GREEK (SMALL) LETTER (?!OMICRON)(\w+)|GREEK CAPITAL LETTER (DELTA|SIGMA|PI)")
_NUMBER = r"[-+]?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?"
_NUMBERS = re.compile(rf"{_NUMBER}|\({_NUMBER}(,{_NUMBER})*\)")
_TOKEN = re.compile(r"([hxy])([0-9]+)|([0-9]+)/([0-9]+)|[a-z]{2,}|y|\*")

Writer = Callable[[Sequence[str]], str | Iterable[str]]


class MathText(str):
    """Text that a LaTeX table sets as these `lines` of mathematics."""

    lines: tuple[str, ...]


def primes_for(letter: str, names: Sequence[str]) -> str:
    """What keeps our own symbols with this letter apart from the `names` of the inputs.

    >>> "h1" + primes_for("h", ["h2", "age"])
    "h1'"
    """
    alike = (re.fullmatch(f"{letter}[0-9]*('*)", name) for name in names)
    return "'" * max((len(match[1]) + 1 for match in alike if match), default=0)


def formula(source: str | Writer | Sequence[Writer], names: Sequence[str] = ()) -> MathText:
    """From text in our own notation, or from what writes such for any `names` of the inputs.

    It is set with the names x1, x2, .., so that no real name is taken for notation.

    >>> formula(lambda names: f"2{names[0]} - h1", ["b7"]).lines
    ('2b_{7} - h_{1}',)
    """

    def lines(inputs: Sequence[str]) -> list[str]:
        if isinstance(source, str):
            return [source]
        written = [write(inputs) for write in ([source] if callable(source) else source)]
        return [line for each in written for line in ([each] if isinstance(each, str) else each)]

    def token(match: re.Match[str]) -> str:
        letter, index, numerator, denominator = match.groups()
        if letter == "x":
            return _symbol(names[int(index) - 1] if names else match[0])
        if letter or match[0] == "y":
            return _symbol(match[0]) + primes_for(match[0][0], names)
        if numerator:
            return rf"\frac{{{numerator}}}{{{denominator}}}"
        return r"\cdot " if match[0] == "*" else rf"\mathrm{{{match[0]}}}"

    found = MathText("; ".join(lines(names)))
    numbered = [f"x{j}" for j in range(1, len(names) + 1)]
    found.lines = tuple(_TOKEN.sub(token, line) for line in lines(numbered))
    return found


def latex_cell(text: str) -> str:
    if isinstance(text, MathText):
        lines = [f"${line}$" for line in text.lines if line]
        stacked = r"\begin{tabular}[t]{@{}l@{}}" + r" \\ ".join(lines) + r"\end{tabular}"
        return stacked if len(lines) > 1 else "".join(lines)
    if _NUMBERS.fullmatch(text) and not text.isdigit():
        powers = re.sub(r"e([-+]?[0-9]+)", lambda m: rf"\times 10^{{{int(m[1])}}}", text)
        return f"${powers}$"
    parts = re.fullmatch(r"(.*) \(= 0\)", text)
    return f"{escaped(parts[1])} ($= 0$)" if parts else escaped(text)


def escaped(text: str) -> str:
    signs = unicodedata.normalize("NFC", " ".join(text.split()))
    return re.sub(r"-(?=-)", "-{}", "".join(map(_sign, signs)))


def _sign(sign: str) -> str:
    if sign in _ESCAPES or " " <= sign <= "~":
        return _ESCAPES.get(sign, sign)
    parts = unicodedata.normalize("NFD", sign)
    if parts[0].isascii() and parts[0].isalpha() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    if greek := _GREEK.fullmatch(unicodedata.name(sign, "")):
        name = greek[2].lower().replace("lamda", "lambda") if greek[1] else greek[3].title()
        if 0x391 <= ord(sign) <= 0x3C9:
            return f"$\\{name}$"
    # pdfTeX has no such letter, and would stop at it.
    number = f"{{[}}U+{ord(sign):04X}]"
    return rf"\ifdefined\Umathchar {sign}\else{number}\fi{{}}" if sign.isprintable() else number


def _symbol(name: str) -> str:
    if parts := re.fullmatch(r"([A-Za-z])([0-9]*)", name):
        return f"{parts[1]}_{{{parts[2]}}}" if parts[2] else name
    return rf"\textit{{{escaped(name)}}}"
