"""Linear expressions of SymPy, read from their trees. No text is parsed."""

from typing import Any

from cubecut.exact.geometry.numbers import Exact, exact_number
from cubecut.runtime.errors import BadInput, brief


def linear_terms(expression: Any) -> dict[str, Exact]:
    """The coefficient of each symbol by its name, and under "" the constant."""
    symbols = expression.free_symbols
    if len({symbol.name for symbol in symbols}) < len(symbols):
        raise BadInput(f"different symbols share a name in {brief(expression)}")
    terms: dict[str, Exact] = {}
    for term in expression.expand().as_ordered_terms():
        number, rest = term.as_independent(*symbols, as_Add=False)
        if number == 0:
            continue
        if rest != 1 and not rest.is_Symbol:
            raise BadInput(f"the term {brief(term)} is not linear")
        name = "" if rest == 1 else rest.name
        # A Float is taken as it prints, so that 0.1 is a tenth, as it is in text.
        terms[name] = terms.get(name, 0) + exact_number(str(number) if number.is_Float else number)
    return terms
