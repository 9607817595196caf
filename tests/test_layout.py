import ast
import doctest
import importlib
import subprocess
import sys
import tomllib
from collections import Counter
from functools import cache
from pathlib import Path

import networkx
import pytest
from support import ROOT

LAYERS = {
    "app": "cubecut",
    **{name: f"cubecut.{name}" for name in ("numeric", "exact", "proofs", "runtime")},
}
ALLOWED = {
    "numeric": {"numeric", "exact", "proofs", "runtime"},
    "exact": {"exact", "proofs", "runtime"},
    "proofs": {"proofs"},
    "runtime": {"runtime"},
}
MODULES = sorted(
    ".".join([package, *path.relative_to(ROOT / folder).with_suffix("").parts]).removesuffix(
        ".__init__"
    )
    for folder, package in LAYERS.items()
    for path in (ROOT / folder).rglob("*.py")
    if path.name != "__main__.py"
)


def nodes(folder):
    return [
        node
        for path in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
    ]


def imports(folder):
    return imports_in(nodes(folder))


def imports_in(tree):
    for node in tree:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", ALLOWED)
def test_imports_run_one_way(folder):
    used = {name.split(".")[1] for name in imports(folder) if name.startswith("cubecut.")}
    assert used <= ALLOWED[folder]


@cache
def import_graph():
    """For each module, those of ours that it imports anywhere: in functions and for types too."""
    graph = networkx.DiGraph()
    for name in MODULES:
        tree = ast.parse(Path(importlib.import_module(name).__file__).read_text("utf-8"))
        for imported in imports_in(ast.walk(tree)):
            module = imported if imported in MODULES else imported.rpartition(".")[0]
            if module in MODULES and module != "cubecut":  # which holds the version alone
                graph.add_edge(name, module)
    return graph


def folder_of(module):
    is_package = hasattr(importlib.import_module(module), "__path__")
    return module if is_package else module.rpartition(".")[0]


def test_there_is_no_circle_between_files():
    assert list(networkx.simple_cycles(import_graph())) == []


def test_there_is_no_circle_between_folders():
    """At any depth, a folder counts as one with all that is inside it."""
    graph = networkx.DiGraph()
    for ends in import_graph().edges:
        paths = [name.split(".") for name in ends]
        shared = next((i for i, (a, b) in enumerate(zip(*paths, strict=False)) if a != b), None)
        if shared:
            graph.add_edge(*(".".join(path[: shared + 1]) for path in paths))
    assert list(networkx.simple_cycles(graph)) == []


@pytest.mark.parametrize(
    ("converter", "doors"),
    [
        ("cubecut.exact.notation", ["exact.api", "exact.claims", "exact.files", "exact.models"]),
        ("cubecut.exact.api", ["exact.answers"]),
        ("cubecut.numeric.api", []),
    ],
)
def test_loose_input_is_converted_at_the_door(converter, doors):
    package = ".".join(converter.split(".")[:2])
    users = {
        ".".join(folder_of(user).split(".")[:3])
        for user, used in import_graph().edges
        if used.startswith(converter) and user.startswith(f"{package}.")
    }
    assert users <= {converter, *(f"cubecut.{door}" for door in doors)}


@pytest.mark.parametrize("folders", [["app", "numeric", "exact", "runtime"], ["proofs"]])
def test_a_class_name_has_one_meaning(folders):
    """The checker has its own copies, under the same names."""
    classes = (node for f in folders for node in nodes(f) if isinstance(node, ast.ClassDef))
    counts = Counter(node.name for node in classes if not node.name.startswith("_"))
    assert [name for name, count in counts.items() if count > 1] == []


def test_all_trusted_code_is_in_one_folder():
    trusted = {"cubecut.proofs.checker.core"}
    trusted |= networkx.descendants(import_graph(), *trusted)
    assert len(trusted) > 10
    assert all(name.startswith("cubecut.proofs.checker.") for name in trusted)


def test_the_checker_has_no_floats_and_no_solver():
    assert {name.split(".")[0] for name in imports("proofs")} - sys.stdlib_module_names == {
        "cubecut",
        "numpy",
    }
    for node in nodes("proofs"):
        assert not isinstance(node, ast.Div)
        assert not (isinstance(node, ast.Constant) and isinstance(node.value, float))
        assert not (isinstance(node, ast.Name) and node.id == "float")


def test_no_text_is_evaluated_and_nothing_unpickled():
    """PyTorch's `module.eval()` takes no text."""
    every = [node for folder in LAYERS for node in nodes(folder)]
    calls = (node for node in every if isinstance(node, ast.Call))
    modes = {call.func for call in calls if ast.unparse(call) == "module.eval()"}
    others = (node for node in every if node not in modes)
    names = {getattr(node, "id", None) or getattr(node, "attr", None) for node in others}
    assert not names & {"eval", "exec", "sympify", "parse_expr", "pickle"}


def test_every_subpackage_reaches_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == {
        name for name in MODULES if hasattr(importlib.import_module(name), "__path__")
    }


def loaded_by(code):
    script = f"import sys\n{code}\nprint(*sys.modules, file=sys.stderr)"
    return set(
        subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True, check=True
        ).stderr.split()
    )


def test_help_imports_no_heavy_library():
    loaded = loaded_by(
        "from cubecut.cli.main import run; run(['--help']); run(['study', '--help'])"
    )
    assert "typer" in loaded
    assert not loaded & {
        "numpy",
        "scipy",
        "sympy",
        "matplotlib",
        "numba",
        "networkx",
        "pysat",
    }


def test_the_checker_loads_alone():
    loaded = loaded_by("import cubecut.proofs")
    assert {name.split(".")[1] for name in loaded if name.startswith("cubecut.")} == {"proofs"}


def test_docstring_examples_run():
    results = [doctest.testmod(importlib.import_module(name)) for name in MODULES]
    assert sum(result.attempted for result in results) > 40
    assert not sum(result.failed for result in results)


def test_the_checker_holds_doubles_in_one_module():
    files = (ROOT / "proofs").rglob("*.py")
    assert [path.name for path in files if "np.float" in path.read_text("utf-8")] == ["integers.py"]
