"""Claims that compare quantities with each other, or range over a class of functions."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

from cubecut.exact.claims.arguments import whole_number
from cubecut.exact.claims.claim import Claim, Comparison, Statement
from cubecut.exact.claims.decision import Decision
from cubecut.exact.claims.lookup import Lookup
from cubecut.exact.claims.minima import CutNumberClaim, SlicingClaim, WidthClaim
from cubecut.exact.claims.problems import ProblemClaim
from cubecut.exact.comparisons.solve import compare
from cubecut.exact.evidence.certify import Json, function_json
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.sat.splitting import Workplace
from cubecut.exact.solving.best import has_cut_number
from cubecut.exact.targets.target import Target
from cubecut.proofs import Restriction
from cubecut.proofs.checker.comparisons.claims import MAX_COMPARISONS, MAX_QUANTITIES
from cubecut.proofs.checker.comparisons.classes import MOST_INPUTS
from cubecut.proofs.checker.statement import Function
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, brief, require_choice, require_integer

ReadQuantity = Callable[[str, Lookup], Claim]
_RELATION = re.compile(" ?(<=|>=|==|!=|<|>|=) ?")
_NUMBER = "[0-9]{1,18}"
_TERM = rf"(?:(?:(?P<factor>{_NUMBER}) ?\*? ?)?(?P<name>[a-z_]+) ?\(\)|(?P<number>{_NUMBER}))"
_SIGNED_TERM = re.compile(rf" ?(?P<sign>[+-]) ?{_TERM}", re.IGNORECASE)
_CLASS = re.compile(r" ?\bfor (?:all |every )?(?P<variable>[^\W\d]\w*) in (?P<name>\w+) ?\(\)$")
_OPTION = re.compile(r" ?\w+ ?= ?\w+ ?")
_FORM = "expected a form such as S(4) == 4, or width(f) <= cut_number(f) + 1 for f in functions(3)"


def split_brackets(text: str) -> tuple[str, list[str]]:
    """The text with its outermost brackets emptied, and what stood in each."""
    depth, start, outside, inside = 0, 0, [], []
    for bracket in re.finditer("[()]", text):
        depth += 1 if bracket[0] == "(" else -1
        if (bracket[0], depth) == ("(", 1):
            outside.append(text[start : bracket.end()])
            start = bracket.end()
        elif (bracket[0], depth) == (")", 0):
            inside.append(text[start : bracket.start()])
            start = bracket.start()
    return "".join([*outside, text[start:]]), inside


@dataclass(frozen=True, kw_only=True)
class _Member(Lookup):
    """Every name stands for one function of the class, so that a quantity of f can be read."""

    n: int

    def function(self, text: str) -> BooleanFunction:
        return BooleanFunction(self.n, 0)

    def outputs(self, text: str) -> Target:
        return Target.of(self.function(text))


@dataclass(frozen=True)
class _Operand:
    """A quantity, as it stands in the claim."""

    claim: Claim
    fields: Json
    """As the certificate has them, but for the function and the restriction."""
    function: BooleanFunction | None
    """None for f."""
    echo: str

    @classmethod
    def of(cls, claim: Claim, *, is_of_f: bool) -> "_Operand":
        if isinstance(claim, ProblemClaim):
            fields = {key: value for key, value in claim.problem.items() if key != "function"}
            stated = Function.read(claim.problem["function"])
            function = claim.function or BooleanFunction(stated.n, stated.ones)
            echo = function.echo if claim.function else ""
        elif isinstance(claim, CutNumberClaim | SlicingClaim | WidthClaim):
            if not has_cut_number(claim.target, claim.architecture):
                raise BadInput("a width can be compared only for one output and plain steps")
            fields, function = {"name": claim.quantity}, claim.target.functions[0]
            echo = "" if isinstance(claim, SlicingClaim) else function.echo
        else:
            raise BadInput(f"{brief(claim.text)} can be compared only with a number")
        return cls(claim, fields, None, "") if is_of_f else cls(claim, fields, function, echo)

    def restricted(self, restriction: Restriction) -> Restriction:
        return replace(restriction, **self.claim.statement.restricted)

    def to_json(self, restriction: Restriction) -> Json:
        fields = dict(self.fields)
        if self.function:
            fields["function"] = function_json(self.function)
        if restriction := self.restricted(restriction):
            if fields["name"] == "degree":
                raise BadInput("a degree is that of any polynomial, and takes no restriction")
            fields["restriction"] = restriction.to_json()
        return fields


@dataclass(frozen=True)
class ComparisonClaim(Claim):
    operands: dict[str, _Operand]
    """By their texts."""
    subject: Json
    """The comparisons and the class, as the certificate has them."""

    @classmethod
    def read(cls, statement: Statement, lookup: Lookup) -> Claim:
        raise NotImplementedError("it has no name of its own, and `parse_comparison` makes it")

    def headline(self, restriction: Restriction) -> str:
        def spelled_out(match: re.Match[str]) -> str:
            operand = self.operands[match[0]]
            return operand.claim.headline(operand.restricted(restriction))

        texts = "|".join(map(re.escape, self.operands))
        return re.sub(f"(?<![A-Za-z_])(?:{texts})", spelled_out, self.text)

    def _decide(
        self, restriction: Restriction, deadline: Deadline, place: Workplace | None
    ) -> Decision:
        operands = self.operands.values()
        subject = {"quantities": [each.to_json(restriction) for each in operands]} | self.subject
        found = compare(subject, [each.function for each in operands], deadline, place)
        truth = None if found.truth is None else found.truth != self.comparison.is_negated
        echoes = dict.fromkeys(each.echo for each in operands if each.echo)
        return self._decision(
            truth,
            found.finding,
            found.certificate,
            function=found.counterexample,
            reading="\n".join(echoes),
        )


def parse_comparison(text: str, lookup: Lookup, read_quantity: ReadQuantity) -> Claim:
    outline, brackets = split_brackets(text)
    if outline.count("()") != len(brackets):
        raise BadInput(_FORM)
    is_negated = outline.lower().startswith("not ")
    outline = outline[4:] if is_negated else outline
    subject: Json = {}
    variable = None
    if over := _CLASS.search(outline):
        if is_negated:
            raise BadInput("with a class, 'not' has two readings; turn the comparison round")
        require_choice("the class", over["name"], MOST_INPUTS)
        n = whole_number(brackets.pop().strip(), f"n in {over[2]}(n)", MOST_INPUTS[over["name"]])
        subject["class"] = {"name": over["name"], "n": n}
        outline, variable = outline[: over.start()], over["variable"]
    parts = _RELATION.split(outline)
    if len(parts) == 1:
        raise BadInput(_FORM)
    require_integer("the number of comparisons", len(parts) // 2, 1, MAX_COMPARISONS)
    sides = [_sum(side, brackets) for side in parts[::2]]
    texts = list(dict.fromkeys(each for side in sides for each in side if each))
    require_integer("the number of quantities", len(texts), 1, MAX_QUANTITIES)
    operands = {}
    for each in texts:
        is_of_f = variable is not None and _is_of(variable, each)
        within = _Member(**vars(lookup), n=subject["class"]["n"]) if is_of_f else lookup
        operands[each] = _Operand.of(read_quantity(each, within), is_of_f=is_of_f)
    if variable and all(operand.function for operand in operands.values()):
        raise BadInput(f"no quantity is one of {variable}, as in width({variable})")
    pairs = zip(pairwise(sides), parts[1::2], strict=True)
    subject["comparisons"] = [_difference(*pair, relation, texts) for pair, relation in pairs]
    return ComparisonClaim(Statement(text, Comparison((), is_negated)), operands, subject)


def _sum(side: str, brackets: list[str]) -> Counter[str]:
    """The factor of each quantity, and under "" the number. It uses up its own `brackets`."""
    side = side if side.startswith("-") else f"+{side}"
    if _SIGNED_TERM.sub("", side):
        raise BadInput(_FORM)
    factors: Counter[str] = Counter()
    for term in _SIGNED_TERM.finditer(side):
        sign = -1 if term["sign"] == "-" else 1
        if term["name"]:
            opening = side[term.start("name") : term.end() - 1]
            factors[f"{opening}{brackets.pop(0)})"] += sign * int(term["factor"] or 1)
        else:
            factors[""] += sign * int(term["number"])
    return factors


def _is_of(variable: str, quantity: str) -> bool:
    """Anywhere else in a target, the variable would be read as the name of an input."""
    parts = quantity.partition("(")[2][:-1].split(",")
    first, *others = [part for part in parts if not _OPTION.fullmatch(part)] or [""]
    if first.strip() == variable and not others:
        return True
    if re.search(rf"(?<![\w./]){variable}(?![\w./])", ",".join([first, *others])):
        raise BadInput(f"{variable} must be the whole target, and in {brief(quantity)} it is not")
    return False


def _difference(left: Counter[str], right: Counter[str], relation: str, texts: list[str]) -> Json:
    factors = [left[text] - right[text] for text in texts]
    if not any(factors):
        raise BadInput("both sides of a comparison have the same quantities")
    relation = "==" if relation == "=" else relation
    return {"factors": factors, "is": relation, "number": right[""] - left[""]}
