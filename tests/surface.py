"""Describes what programs can rely on: signatures, flags, results, JSON and the checker's CNFs.

`python tests/surface.py FOLDER` pins the installed version there.
"""

import contextlib
import dataclasses
import hashlib
import importlib
import inspect
import json
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import typer

from cubecut.cli.main import app

_BY_ALL = ["exact", "proofs", "numeric", "plot", "formats", "runtime", "study", "report"]
_BY_NAME = {"recount": ["recount"], "export": ["export"]}

COMMANDS = [
    "solve P123 --all --out c.json",
    "solve P12 --max-weight 1",
    "check c.json",
    "export c.json --to lean",
    "verify 'S(2) == 2' 'width(P12) <= 2' 'cuts([x1 = 0], P12)' --out claims",
    "cut planes.txt",
    "cut planes.txt --function 0x8",
    "enumerate 3",
    "enumerate P12",
    "study P23 --from P12 --epochs 700 --probe 1,1,1 --out study",
    "train moons:20 --epochs 30 --holdout 0.2",
    "train P123 --from P12 --epochs 9100 --out run.json",
    "train P1234 --from P12 --epochs 50",
    "inspect run.json P123",
    "report run.json",
    "sweep P12 --runs 2 --epochs 20 --workers 1 --out sweep",
    "replay sweep 1",
    "search 3 3 --workers 1",
    "search 3 3 --network --workers 1",
    "atlas 2 --workers 1 --out atlas",
]
# Release 0.2 added these. Their whole answers are kept, and they need the `FILES`.
ANSWERED = [
    "solve 0x016b",
    "solve parity:4 --activation relu --out relu.json",
    "solve P12 P23 --shortcuts",
    "check relu.json",
    "study P123 --from P12 --out demo",
    "train P123 --activation relu --hidden 6 --epochs 1500 --seed 1",
    "train P12 --activation tanh --hidden 3 --epochs 1500 --out tanh.json",
    "study P123 --from P12 --second-head --hidden 3 --epochs 600 --out heads",
    "study P12 --n 24 --sample 200 --activation relu --hidden 64 --loss hinge --batch 16 "
    "--weight-decay 0.01 --until-proved --out sparse",
    "train majority:5 --holdout 0.75 --epochs 3000",
    "train circle:40 --hidden 3 --epochs 300 --probe 0,0",
    "inspect roomy.json P12 --out roomy",
    "inspect tanh.json P12",
    "inspect deep.json 'x1 ^ x2' 'x1 & x2'",
    "inspect deep.json 'x1 | x2' --head 1 --certificate wrong.json",
    "inspect series P12",
    "sweep P12 --activation relu,sigmoid --hidden 3 --runs 4 --epochs 300 --workers 1 --out grid",
    "replay grid 1",
]


def _layered(*layers):
    keys = ("W", "b", "activation")
    layers = [dict(zip(keys, layer, strict=True)) for layer in layers]
    return {"format": "cubecut-network", "version": 2, "layers": layers, "inputs": "01"}


def _roomy(vote):
    W1 = [[8, 8], [8, 8], [8, 0], [0, 8]]
    return {"W1": W1, "b1": [8, -8, 0, 0], "w2": [8, vote, 0.1, 0.1], "b2": -4}


FILES = {
    "roomy.json": _roomy(-8),
    "series/epoch_10.json": _roomy(-1),
    "series/epoch_20.json": _roomy(-8),
    "deep.json": _layered(
        ([[1, 1], [1, 1], [1, 0]], [0, -1, 0], "relu"),
        ([[1, -2, 0], [0, 1, 0]], [0, 0], "relu"),
        ([[2, 0], [0, 2]], [-1, -1], "linear"),
    ),
}
RESULTS = [
    "exact.solve('P123')",
    "exact.solve('P123', activation='relu')",
    "numeric.train('P12', init=exact.solve('P12').network, epochs=5)",
    "numeric.train(['P12', 'P1'], activation='tanh', epochs=5)",
    "numeric.train('P12', n=4, sample=9, epochs=5)",
    "numeric.inspect(numeric.Network.load('roomy.json'), 'P12')",
    "numeric.inspect(formats.read_network('deep.json').network, ['x1 ^ x2', 'x1 & x2'])",
    "numeric.inspect_checkpoints([numeric.Network.load('roomy.json')], 'P12')",
    "study.study('P23', source='P12', epochs=600)",
    "study.study('circle:20', epochs=20, probe=[0, 0])",
    "study.study(['P12', 'P1'], epochs=20)",
    "formats.read_network('roomy.json')",
    "formats.read_outputs('0x96')",
    "formats.read_target('circle')",
    "numeric.sweep('P12', runs=1, epochs=5, workers=1, out='one')",
]


def parameters(function):
    return [
        [p.name, p.kind.name, None if p.default is p.empty else _without_address(repr(p.default))]
        for p in inspect.signature(function).parameters.values()
    ]


def _without_address(text):
    return re.sub(" at 0x[0-9a-f]+", "", text)


def signatures():
    """The parameters of each public callable. Other public members have None."""
    found = {}
    for module_name in (*_BY_ALL, *_BY_NAME):
        module = importlib.import_module(f"cubecut.{module_name}")
        for name in _BY_NAME.get(module_name) or module.__all__:
            thing, path = getattr(module, name), f"{module_name}.{name}"
            if inspect.isclass(thing) and issubclass(thing, Exception):
                found[path] = None
                continue
            found[path] = parameters(thing)
            if inspect.isclass(thing):
                fields = [field.name for field in dataclasses.fields(thing)]
                for member in (*fields, *(m for m in dir(thing) if not m.startswith("_"))):
                    value = getattr(thing, member, None)
                    is_method = inspect.isfunction(value) or inspect.ismethod(value)
                    found[f"{path}.{member}"] = parameters(value) if is_method else None
    return found


def flags():
    """Each command's options by name, and its arguments by position."""
    found = {}
    for name, command in typer.main.get_command(app).commands.items():
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        for p in command.params:
            for key in [arguments.index(p) + 1] if p in arguments else p.opts:
                found[f"{name} {key}"] = {
                    "required": p.required,
                    "takes_value": not getattr(p, "is_flag", False),
                    "repeats": p.multiple or p.nargs == -1,
                    "default": p.default,
                }
    return found


def json_keys(run):
    """`run` takes a command's words, in an empty folder, and gives what it printed."""
    Path("planes.txt").write_text("x + y = 1\n")
    return {
        command: sorted(set(_paths(json.loads(run(*shlex.split(command), "--json")))))
        for command in COMMANDS
    }


def _paths(value, prefix=""):
    if isinstance(value, dict):
        for key, entry in value.items():
            yield prefix + key
            yield from _paths(entry, f"{prefix}{key}.")
    elif isinstance(value, list):
        for entry in value:
            yield from _paths(entry, prefix)


def write_files():
    for name, document in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(json.dumps(document))


def answers(run):
    """Each command's exit status and JSON. `run` gives the status, and what was printed."""
    write_files()
    found = {}
    for command in ANSWERED:
        status, printed = run(*shlex.split(command), "--json")
        found[command] = {"status": status, "json": abridged(json.loads(printed))}
    return found


def abridged(value):
    """With the first 40 entries of each list."""
    if isinstance(value, dict):
        return {key: abridged(entry) for key, entry in value.items()}
    return list(map(abridged, value[:40])) if isinstance(value, list) else value


def transcript(run):
    """What the same commands print for a person, to compare with diff."""
    write_files()
    return "\n".join(f"$ cubecut {line}\n{run(*shlex.split(line))[1]}" for line in ANSWERED)


def results():
    """What the public functions return, by the call."""
    write_files()
    names = ("exact", "numeric", "formats", "study")
    modules = {name: importlib.import_module(f"cubecut.{name}") for name in names}
    return {call: eval(call, modules) for call in RESULTS}


def members(result):
    """Its public attributes, each with the name of its value's type."""
    names = (name for name in dir(result) if not name.startswith("_"))
    return {name: type(getattr(result, name)).__name__ for name in names}


def cnf_hash(formula):
    return hashlib.sha256(json.dumps([formula.variables, formula.clauses]).encode()).hexdigest()


def _run_command(*words):
    done = subprocess.run([sys.executable, "-m", "cubecut", *words], capture_output=True, text=True)
    return done.returncode, done.stdout


def write_surface(folder):
    """Pins the installed version. Each part runs in an empty folder of its own."""
    parts = {
        "signatures.json": signatures,
        "flags.json": flags,
        "json-keys.json": lambda: json_keys(lambda *words: _run_command(*words)[1]),
        "members.json": lambda: {call: members(result) for call, result in results().items()},
        "answers.json": lambda: answers(_run_command),
        "transcript.txt": lambda: transcript(_run_command),
    }
    folder.mkdir()
    for name, describe in parts.items():
        with tempfile.TemporaryDirectory() as empty, contextlib.chdir(empty):
            content = describe()
        if name.endswith(".json"):
            lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
            content = "{\n" + ",\n".join(lines) + "\n}\n"
        (folder / name).write_text(content)


if __name__ == "__main__":
    write_surface(Path(sys.argv[1]).resolve())
