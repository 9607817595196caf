# ruff: noqa: RUF001
import ast
import contextlib
import random
import subprocess
import sys
from itertools import product

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy.logic import boolalg

from cubecut import exact
from cubecut.exact import BooleanFunction, boolean_function
from cubecut.exact.claims.language import parse_claim
from cubecut.exact.notation import expressions
from cubecut.runtime import BadInput


def table_of(rule, n):
    rows = (row[::-1] for row in product((0, 1), repeat=n))
    return sum((int(rule(*row)) & 1) << i for i, row in enumerate(rows))


@pytest.mark.parametrize(
    ("text", "names", "meaning"),
    [
        ("a & b", "a b", "a & b"),
        ("!a && b || c", "a b c", "~a & b | c"),
        ("a | b && c", "a b c", "(a | b) & c"),
        ("a == b && c != a", "a b c", "~(a ^ b) & (c ^ a)"),
        ("a ? b : c ? !a : b", "a b c", "b if a else (~a if c else b)"),
        ("a if b or c else not a", "a b c", "a if b or c else not a"),
        ("a & not b", "a b", "a & ~b"),
        ("NOT A And B oR C", "A B C", "~a & b | c"),
        ("A xor B AND true", "A B", "a ^ b"),
        ("p ∨ ¬q ∧ r → ⊥", "p q r", "~(a | ~b & c)"),
        ("p /\\ q <=> p \\/ q", "p q", "~(a ^ b)"),
        (r"$\neg p \lor \left(q \oplus r\right)$", "p q r", "~a | b ^ c"),
        (r"\overline{AB} \bar C + \bar AB", "A B C", "~(a & b) & ~c | ~a & b"),
        (r"\bar{x}_1 x_{2} + x_1x_3^\prime", "x1 x2 x3", "~a & b | a & ~c"),
        ("AB'+C", "A B C", "a & ~b | c"),
        ("~AB + (AC)’", "A B C", "~a & b | ~(a & c)"),
        ("(A+B)(A+C)", "A B C", "a | b & c"),
        ("[A+B]C''", "A B C", "(a | b) & c"),
        ("A·B + A*C + B.C", "A B C", "a + b + c > 1"),
        ("A.B", "A B", "a & b"),
        ("ab + bc + ca", "a b c", "a + b + c > 1"),
        ("A\u0305B + AB\u0305", "A B", "a ^ b"),
        ("ĀB\u0304", "A B", "~a & ~b"),
        ("x\u0304₁x₂", "x1 x2", "~a & b"),
        ("S'A + SB", "A B S", "b if c else a"),
        ("x1x2 ^ x3", "x1 x2 x3", "a & b ^ c"),
        ("x0 & ~x2", "x0 x1 x2", "a & ~c"),
        ("x1 & ~a | x3", "x1 a x3", "a & ~b | c"),
        ("carry & ~ab", "ab carry", "b & ~a"),
        ("sel*a + sel'*Cin", "a Cin sel", "a if c else b"),
        ("in[10] & ~in[2] | carry_in", "carry_in in[2] in[10]", "c & ~b | a"),
        ("android or notes and iffy", "android iffy notes", "a | b & c"),
        ("AB + AC_{in} + BC_{in}", "A B C_in", "a + b + c > 1"),
        ("A ⊕ B ⊕ Cin", "A B Cin", "a ^ b ^ c"),
        ("¬rain ⊕ snow", "rain snow", "~a ^ b"),
        ("Y = AB", "A B", "a & b"),
        ("assign y = a ~^ b;", "a b", "~(a ^ b)"),
        ("F(B,A,C) = BA'", "B A C", "a & ~b"),
        ("f(A,B,Cin) := AB + ACin + BCin", "A B Cin", "a + b + c > 1"),
        ("F(a,A) = a & ~A", "a A", "a & ~b"),
        ("F(x2,x1) = x1X2'", "x1 x2", "a & ~b"),
        ("Or(And(a, Not(b)), ITE(a, b, c))", "a b c", "a | c"),
        ("F(A,B,C) = Σm(1,3)", "A B C", "~a & c"),
        ("F(A,B,C) = sum m(4-7)", "A B C", "a"),
        (r"F(A,B) = \prod M(0, 1)", "A B", "a"),
        ("F(A,B) = m1 + m3", "A B", "b"),
        ("F(A,B,C) = m_1 + m_{3} + m₅ + m7", "A B C", "c"),
        ("F(A,B) = M0 · M1", "A B", "a"),
        ("F(A,B) = M0M2", "A B", "b"),
        ("F(m1,m3) = m1 + m3", "m1 m3", "a | b"),
        ("m1 | m3", "m1 m3", "a | b"),
        ("sel ? a : b", "a b sel", "a if c else b"),
        ("xor(carry, sum)", "carry sum", "a ^ b"),
        ("uv + w", "u v w", "a & b | c"),
        ("F(A,B) = Π(0)", "A B", "a | b"),
        ("F(A,B) = Σm()", "A B", "0"),
        ("F(x2,x1,x0) = m(1)", "x0 x1 x2", "a & ~b & ~c"),
        ("[51; 49, 48, 3]", "x1 x2 x3", "a + b + c > 1"),
        ("[0.3: 0.1 0.2 -1/10]", "x1 x2 x3", "a & b & ~c"),
        ("vote(Fr,De,Lu) = [3; 2,1,1]", "Fr De Lu", "a & (b | c)"),
    ],
)
def test_what_is_read(text, names, meaning):
    f = boolean_function(text)
    rule = eval(f"lambda a, b, c=0: {meaning}")
    assert (f.input_names, f.table) == (tuple(names.split()), table_of(rule, f.n))
    assert (f.name, f.dont_care) == (text, 0)


@pytest.mark.parametrize(
    "text", ["Σm(1) + d(2)", "m(1), dc(2)", "∑(1) + ∑d(2)", "ΠM(0,3) · D(2)", "prod M(0,3)*d(2)"]
)
def test_dont_cares(text):
    assert boolean_function(f"F(A,B) = {text}").table_text == "0b01-0"


REFUSED = {
    "add brackets": [
        *("a & b == c", "a == b == c", "a != b | c", "a + b ^ c", "a ⊕ b ∨ c", "a xor b or c"),
        *("a -> b -> c", "a <-> b <-> c", "a -> b <-> c", "a nand b nand c", "a nor b and c"),
        *("a + b & c", "a | b AND c", "NOT a & b", "not a + b", "a & not b | c", "not a b"),
        *("a -> b ? c : d", "a ^ b c | d"),
    ],
    "declare the inputs": [
        *(
            "AB + ASel",
            "AB + AS_n",
            "(CBCCA)",
            "sum + cin",
            "AB | C",
            "A*B + CD",
            "ab & a & b",
            "a & A",
            "a1 & a_1",
        ),
        *("~p v q", "p ∧ T", "a andd b", "my_func(a)", "P12 ^ P23", "a = b", "x1 = x2 & x3"),
        *("Q = S + R'Q", "F(Ā) = A", "data.cvs + a", "my file"),
    ],
    "lone word": ["majorty", "parity", "data", "AB", "a", "x1x2", "xor", "my_file"],
    "no file": ["xor.cvs", "data.cvs", "f1.gz"],
    "write which": ["(p ^ q) -> r", "¬p ^ q"],
    "may mean or": ["(pvq)&r", "~PvQ", "pv(p&q)"],
    "may mean xor": ["1 + x1 + x1x2", "(x1 + 1)x2"],
    "has a bar": ["Ȳ = A + B", "F̄(A,B) = m(1)"],
    "may be a sum": ["(a + b) == 1"],
    "part of a name": ["s.a | s.b", "Tōkyō & b"],
    "one or two": ["A\u0305B\u0305 + C"],
    "position 6 is not expected": ["a & (-b)"],
    "position 3": ["p ~ q", "a not b", "a <= b", "x 1"],
    "not Boolean": ["a & 2", "a & 10", "a & 1.0"],
    "operator is missing": ["1a + b"],
    "missing at the end": ["(a & b", "a &"],
    "no operator": ["x² + y", r"a \foo b"],
    "highest bit": ["Σm(1,3)", "F = m(1,3)", "F = m1 + m3", "M0·M2"],
    "no term": ["F(A,B) = m(4)", "F(A,B) = m1 + m4", "F(A,B,C,D) = m(01,10)"],
    "both": ["F(A,B) = m(1) + d(1)"],
    "backwards": ["F(A,B) = m(3-1)"],
    "not among": [
        "F(A,B) = AC",
        "F(A,B) = a",
        "F(A,B) = m1 m3",
        "F(A,B) = m1 + M3",
        "F(A,B) = ~m1",
    ],
    "two ways": ["F(A,B,AB,C) = ABC"],
    "twice": ["F(A,A) = A"],
    "takes 2": ["xnor(a, b, c)"],
    "weights for": ["F(A,B) = [1; 1, 1, 1]"],
    "continue a number": ["[1500; 1,200, 600]", "[1500; 1,000,600]"],
    "x0 to x19": ["x0 & x20"],
    "from 1 to 20": [" & ".join(f"a{j}" for j in range(21)), f"[1; {'1 ' * 21}]"],
}


@pytest.mark.parametrize(
    ("text", "advice"), [(text, advice) for advice, texts in REFUSED.items() for text in texts]
)
def test_what_is_ambiguous_or_wrong_gets_one_line(text, advice):
    with pytest.raises(BadInput, match=advice) as caught:
        boolean_function(text)
    assert "\n" not in str(caught.value)


CONNECTIVES = [
    *(boolalg.And, boolalg.Or, boolalg.Xor, boolalg.Nand, boolalg.Nor, boolalg.Xnor),
    *(boolalg.Implies, boolalg.Equivalent),
]
# The negation, and the connectives in the order above, with _ for those that a notation lacks.
NOTATIONS = {
    "logic": ("¬{}", "∧ ∨ ⊻ ⊼ ⊽ _ → ↔"),
    "ascii": ("~{}", "/\\ \\/ xor _ _ _ -> <->"),
    "arrows": ("!{}", "& | _ _ _ _ => <=>"),
    "latex": ("\\neg {}", r"\land \lor \oplus \uparrow \downarrow \odot \to \iff"),
    "bars": ("\\overline{{{}}}", r"\cdot + \oplus _ _ _ _ _"),
    "c": ("!{}", "&& || != _ _ == _ _"),
    "bits": ("~{}", "& | ^ _ _ _ _ _"),
    "words": ("not {}", "and or xor nand nor xnor implies iff"),
    "capitals": ("NOT {}", "AND OR XOR NAND NOR XNOR IMPLIES IFF"),
    "textbook": ("{}'", "· + ⊕ _ _ ⊙ _ _"),
    "juxtaposed": ("{}’", "@ + ⊕ _ _ _ _ _"),
}


def random_formula(rng, notation, names, depth):
    """Text, its meaning in SymPy, and its outermost connective. Few brackets are spare."""
    negation, signs = NOTATIONS[notation]
    if not depth:
        name = rng.choice(names)
        return name, sympy.Symbol(name), None
    parts = [random_formula(rng, notation, names, rng.randrange(depth)) for _ in range(2)]
    if rng.random() < 0.25:
        text, meaning, outer = parts[0]
        return negation.format(f"({text})" if outer else text), ~meaning, None
    known = [pair for pair in zip(CONNECTIVES, signs.split(), strict=True) if pair[1] != "_"]
    connective, sign = rng.choice(known)
    bare = [None]
    if connective in (boolalg.And, boolalg.Or, boolalg.Implies, boolalg.Equivalent):
        bare += [boolalg.And] + [boolalg.Or] * (connective is not boolalg.And)
    texts = [text if outer in bare else f"({text})" for text, _, outer in parts]
    text = ("" if sign == "@" else f" {sign} ").join(texts)
    return text, connective(*(meaning for _, meaning, _ in parts)), connective


def sympy_table(meaning, names):
    rows = boolalg.truth_table(meaning, [sympy.Symbol(name) for name in reversed(names)])
    return sum(bool(value) << i for i, (_, value) in enumerate(rows))


@pytest.mark.parametrize("notation", NOTATIONS)
def test_random_formulas_mean_what_they_do_in_sympy(notation):
    rng = random.Random(notation)
    for _ in range(60):
        names = rng.choice([("A", "B", "C"), ("x1", "x2", "x3"), ("Cin", "a_1", "sel")])
        text, meaning, _ = random_formula(rng, notation, names, 5)
        declared = boolean_function(f"F({','.join(names)}) = {text}")
        assert declared.table == sympy_table(meaning, names), text
        try:
            f = boolean_function(f"({text})")
        except BadInput as error:
            assert notation in ("juxtaposed", "textbook", "bars", "latex"), text
            assert "declare" in str(error), text
        else:
            assert f.table == sympy_table(meaning, f.input_names), text


@pytest.mark.parametrize("printer", [str, sympy.latex])
def test_what_sympy_prints_is_read_back(printer):
    rng, names = random.Random(0), ("x1", "x2", "x3")
    for _ in range(60):
        meaning = random_formula(rng, "logic", names, 4)[1]
        if meaning.free_symbols:
            meaning = boolalg.to_nnf(meaning) if printer is sympy.latex else meaning
            text = printer(meaning)
            assert boolean_function(text, n=3).table == sympy_table(meaning, names), text


def python_formula(rng, depth):
    if not depth:
        return rng.choice(["x1", "x2", "X2", "x3", "ｘ1", "0", "1", "True", "False", "0b1", "00"])
    form = rng.choice(["{} & {}", "{}|{}", "{} ^ {}", "{} and {}", "{} or {}", "not {}", "~{}"])
    text = form.format(*(python_formula(rng, rng.randrange(depth)) for _ in range(2)))
    return f"({text})" if rng.random() < 0.2 else text


class BooleanInversion(ast.NodeTransformer):
    """Python groups the formula, and then ~ negates 0 and 1 as `not` does."""

    def visit_Invert(self, node):
        return ast.Not()


def test_pythons_operators_keep_pythons_precedence():
    rng, compared = random.Random(0), 0
    for _ in range(1500):
        text = f"({python_formula(rng, 6)})"
        with contextlib.suppress(SyntaxError):  # such as x1 & not x2
            tree = BooleanInversion().visit(ast.parse(text.replace("X", "x")))
            rule = eval(f"lambda x1, x2, x3: {ast.unparse(tree)}")
            f = boolean_function(text, n=3)
            assert (f.table, f.input_names) == (table_of(rule, 3), ("x1", "x2", "x3")), text
            compared += 1
    assert compared > 1000


@pytest.mark.parametrize(
    ("count", "n", "negation", "times", "plus"),
    [(1100, 11, "~{}", " & ", " | "), (1100, 11, "{}'", "", "+")],
)
def test_long_sums_of_products(count, n, negation, times, plus):
    ones = random.Random(0).sample(range(1 << n), count)
    text = plus.join(
        times.join(("{}" if i >> j & 1 else negation).format(f"x{j + 1}") for j in range(n))
        for i in ones
    )
    assert boolean_function(text) == BooleanFunction(n, sum(1 << i for i in ones))


def test_twenty_thousand_terms():
    text = " ^ ".join(["x1 & x2", "x3"] * 10_000 + ["x4"])
    assert boolean_function(text) == boolean_function("x4")


def test_deep_nesting_and_the_limits():
    assert boolean_function("(" * 5000 + "x1" + ")" * 5000) == boolean_function("x1")
    assert boolean_function("~" * 9001 + "x1") == boolean_function("~x1")
    assert boolean_function("x1 & (" * 5000 + "x2" + ")" * 5000).table == 8
    with pytest.raises(BadInput, match="nested too deeply"):
        boolean_function("~x20 & (" * 5000 + "x2" + ")" * 5000)
    with pytest.raises(BadInput, match="length"):
        boolean_function("x1|" * (expressions.MAX_LENGTH // 3) + "x1")


PIECES = [*"aAB1 0'~!&|^+.()[]{},;:?=-_\\\u0305Ā₁", "x1", "not ", "->", "m(", "F(A,B)=", "or("]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_any_text_is_read_or_refused_in_one_line(text):
    try:
        f = boolean_function(text)
    except BadInput as error:
        assert "\n" not in str(error)
    else:
        assert f.name is None or boolean_function(f.name, n=f.n) == f


@pytest.mark.parametrize("text", ["a & b", "A + B'", "a == b", "F(A,B) = m(1,2)", "[2; 1, 1]"])
@pytest.mark.parametrize(
    "claim",
    [
        "width({}) == 1",
        "width('{}') == 1",
        "max_edges_cut({}, 2) > 0",
        "max_edges_cut(k=2, {}) > 0",
        "cuts([x1 + x2 = 1], {})",
    ],
)
def test_expressions_in_claims(claim, text):
    parsed = parse_claim(claim.format(text))
    if claim.startswith("width"):
        assert parsed.target.functions[0] == boolean_function(text)
    else:
        found = parsed.function if claim.startswith("cuts") else parsed.subject
        assert found == boolean_function(text)


def test_answers_show_the_users_names():
    assert "carry" in str(exact.solve("carry & ~sum"))


def test_names_and_tables_do_without_the_parser():
    script = (
        "import sys; from cubecut import exact; exact.solve('P123'); print('lark' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
