"""Finds and runs the programs on the pages of the manual."""

import re
import shutil
import subprocess
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

from support import ROOT
from typer.main import get_command

from cubecut.cli.main import app

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BAD_INPUT = 2

# With this before it, a script runs no program, and writes down the arguments of each `cubecut`.
RECORDER = r"""
PATH=/nonexistent
command_not_found_handle() { :; }
cubecut() { printf '%s\0' "$@" >&3; echo >&3; }
exec 3>calls
"""


@dataclass(frozen=True)
class Block:
    language: str
    code: str

    @property
    def is_only_parsed(self):
        """A script may say in a comment that it takes long, or needs what the reader brings."""
        says_so = re.search(r"# (takes|needs) ", self.code, re.IGNORECASE)
        leaves_the_machine = "--scheduler" in self.code
        return self.language == "sh" and bool(says_so or leaves_the_machine)

    @property
    def needs_another_library(self):
        return bool(re.search(r"(import|from) (torch|sklearn|keras)|\.onnx|\.pt\b", self.code))


def blocks_of(page):
    fenced = re.findall(r"```(python|console|sh)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    blocks = [Block(language, textwrap.dedent(code)) for language, code in fenced]
    return [block for block in blocks if block.language == "python" or "cubecut " in block.code]


def quick_blocks(page):
    """No scripts, and nothing after another library comes in, since later blocks build on it."""
    quick = []
    for block in blocks_of(page):
        if block.language == "sh":
            continue
        if block.needs_another_library:
            break
        quick.append(block)
    return quick


def runnable_blocks(page):
    return [block for block in blocks_of(page) if not block.is_only_parsed]


def calls_in(script):
    """The arguments of each call of cubecut, with quotes, variables and loops as bash has them."""
    with tempfile.TemporaryDirectory() as folder:
        bash = [shutil.which("bash"), "-c", RECORDER + script]
        subprocess.run(bash, cwd=folder, capture_output=True, check=False)
        lines = Path(folder, "calls").read_text("utf-8").splitlines()
    assert lines, f"no call of cubecut was reached in: {script}"
    return [line.split("\0")[:-1] for line in lines]


def parse_flags(arguments):
    name, *flags = arguments
    if "--help" not in arguments:
        get_command(app).commands[name].make_context(name, flags)


def run_python(code, scope, capsys):
    """A comment after print() is a part of what it prints."""
    exec(code, scope)
    printed = capsys.readouterr().out
    for expected in re.findall(r"^print\(.*\)  # (.*)", code, re.MULTILINE):
        assert expected in printed


def run_session(code, cubecut):
    """The lines after a command are a part of its answer, in which `...` stands for any text."""
    for step in re.split(r"^\$ ", code.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        command, _, shown = step.partition("\n")
        (arguments,) = calls_in(command)
        outcome = cubecut(*arguments)
        assert shown.strip() or outcome.status != BAD_INPUT, outcome.err
        answer = " ".join((outcome.out + outcome.err).split())
        for part in shown.split("..."):
            assert " ".join(part.split()) in answer, command


def run_script(code, cubecut):
    for arguments in calls_in(code):
        outcome = cubecut(*arguments)
        assert outcome.status != BAD_INPUT, (arguments, outcome.err)


def run_blocks(blocks, cubecut, capsys):
    """In order, in the current folder, which gets the examples that a checkout has."""
    shutil.copytree(ROOT / "examples", "examples", dirs_exist_ok=True)
    scope = {}
    for block in blocks:
        if block.language == "python":
            run_python(block.code, scope, capsys)
        elif block.language == "console":
            run_session(block.code, cubecut)
        else:
            run_script(block.code, cubecut)
