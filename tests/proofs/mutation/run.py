"""Run mutmut over a scratch copy of the checker, and list the mutants that no test notices.

Arguments are patterns for the names of mutants, such as '*.branching.*'. Without any, all are run.
"""

import ast
import difflib
import json
import os
import resource
import shutil
import sys
from collections import Counter
from pathlib import Path

import libcst as cst
from libcst import matchers
from mutmut.mutation import mutators
from mutmut.mutation.data import MutantLineSpans
from mutmut.stats import status_by_exit_code

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
SCRATCH = ROOT / "build/mutants"
CHECKER = Path("cubecut/proofs/checker")
MAX_MEMORY = 2 << 30  # a mutant that shifts the wrong way asks for all there is
OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}


def delete_statement(line):
    """A `raise`, or a call for its effect: every guard of the checker is one of the two."""
    if matchers.matches(line.body[0], matchers.Raise() | matchers.Expr(matchers.Call())):
        yield cst.If(cst.Name("False"), cst.IndentedBlock([line]))


def delete_operand(operation):
    """One part of a condition with `and` or `or`."""
    for kept in (operation.left, operation.right):
        yield kept.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])


def delete_argument(call):
    """The last argument, or a limit of `integer`. mutmut's own also blanks names in messages."""
    is_text = matchers.SimpleString() | matchers.FormattedString()
    if len(call.args) > 1 and not matchers.matches(call.args[-1].value, is_text):
        yield call.with_changes(args=call.args[:-1])
    if matchers.matches(call.func, matchers.Name("integer")) and len(call.args) == 4:
        yield call.with_deep_changes(call.args[2], value=cst.Name("None"))


def call_opposite(name):
    if name.value in OPPOSITES:
        yield cst.Name(OPPOSITES[name.value])


class Undecorate(ast.NodeTransformer):
    """mutmut skips decorated functions, and a cache would hide a mutant behind an old result."""

    def visit_FunctionDef(self, node):
        decorators = list(map(ast.unparse, node.decorator_list))
        if decorators in (["property"], ["cached_property"]):
            node.decorator_list = []
            return [node, *ast.parse(f"{node.name} = {decorators[0]}({node.name})").body]
        if decorators and decorators[0].startswith(("cache", "lru_cache")):
            node.decorator_list = []
        return node


def make_scratch_copy():
    """The package `cubecut` with `proofs` alone, and one statement to a line in the checker."""
    shutil.rmtree(SCRATCH, ignore_errors=True)
    no_bytecode = shutil.ignore_patterns("__pycache__")
    for folder in ("tests/frozen", "tests/proofs/soundness"):
        shutil.copytree(ROOT / folder, SCRATCH / folder, ignore=no_bytecode)
    shutil.copytree(ROOT / "proofs/checker", SCRATCH / CHECKER, ignore=no_bytecode)
    shutil.copy(ROOT / "proofs/__init__.py", SCRATCH / "cubecut/proofs")
    shutil.copy(ROOT / "tests/face_bounds.py", SCRATCH / "tests")
    (SCRATCH / "cubecut/__init__.py").touch()
    shutil.copy(HERE / "mutmut.toml", SCRATCH / "pyproject.toml")
    for path in (SCRATCH / CHECKER).rglob("*.py"):
        tree = Undecorate().visit(ast.parse(path.read_text("utf-8")))
        path.write_text(ast.unparse(tree) + "\n", "utf-8")


def change(path, mutant):
    """The lines that a mutant changes."""
    name = mutant.rpartition(".")[2]
    original = name.rpartition("_")[0] + "_orig"
    before, after = MutantLineSpans.load(path).read_function_sources([original, name])
    lines = difflib.ndiff(
        before.replace(original, name).strip().splitlines(), after.strip().splitlines()
    )
    changed = [f"    {line[0]} {line[1:].strip()}" for line in lines if line[0] in "+-"]
    if "    + if False:" in changed:  # the statement below it was only indented
        return [line for line in changed if line.startswith("    -")]
    return changed


def report():
    counts, lines = Counter(), []
    for path in sorted(CHECKER.rglob("*.py")):
        results = json.loads(Path("mutants", f"{path}.meta").read_text("utf-8"))
        for mutant, exit_code in results["exit_code_by_key"].items():
            status = status_by_exit_code[exit_code]
            counts[status] += 1
            if status not in ("killed", "not checked"):
                lines += [f"{status}: {mutant}", *change(path, mutant)]
    summary = ", ".join(f"{count} {status}" for status, count in counts.most_common())
    return "\n".join([*lines, f"{counts.total()} mutants: {summary}", ""])


def main(patterns):
    make_scratch_copy()
    os.chdir(SCRATCH)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    mutators.mutation_operators += [
        (cst.SimpleStatementLine, "statement", delete_statement),
        (cst.BooleanOperation, "operand", delete_operand),
        (cst.Call, "last_argument", delete_argument),
        (cst.Name, "opposite", call_opposite),
    ]
    from mutmut.__main__ import cli  # it reads the configuration of the present folder as it loads

    cli(["run", "--max-children", "1", *patterns], standalone_mode=False)
    survivors = report()
    Path("survivors.txt").write_text(survivors, "utf-8")
    print(f"\n{survivors}This list is in {SCRATCH / 'survivors.txt'}")


if __name__ == "__main__":
    main(sys.argv[1:])
