"""train, study and sweep, for other networks than one sigmoid output."""

import json
from pathlib import Path

import pytest

from cubecut import exact, numeric, plot, proofs
from cubecut.runtime import BadInput
from cubecut.study import study

SPARSE = "P12 --n 24 --sample 200 --activation relu --hidden 64 --loss hinge --batch 16"
ADDER = ".i 2\n.o 2\n.ob sum carry\n00 00\n01 10\n10 10\n11 01\n.e\n"


def statement(path):
    verdict = proofs.check(exact.load_certificate(path))
    assert verdict.valid
    return verdict.statement


@pytest.mark.integration
def test_a_study_of_relus_compares_with_relus(cubecut):
    words = "study parity:4 --activation relu --hidden 12 --epochs 3000 --out out"
    result = cubecut(*words.split(), "--json").json
    assert (result["width"], result["cut_number"]) == ({"lower": 3, "upper": 3}, None)
    assert (result["proof"]["verdict"], result["solved_at"]["threshold"]) == ("proved", None)
    assert "ReLU" in statement("out/certificate.json")
    assert statement("out/proof.json") == result["proof"]["statement"]
    needs = len(result["circuit"]["units"])
    assert result["circuit"]["lower"] == needs
    assert f"It has 12, and {needs} suffice (its circuit)" in Path("out/report.html").read_text()


def test_a_files_outputs_share_the_layer(cubecut):
    Path("adder.pla").write_text(ADDER)
    words = "study adder.pla --shortcuts --hidden 1 --lr 1 --epochs 4000 --out out --json"
    result = cubecut(*words.split()).json
    assert [output["correct"] for output in result["outputs"]] == [4, 4]
    assert result["width"] == {"lower": 1, "upper": 1}
    assert result["final"]["layers"][1]["from"] == [0, 1]
    assert all(statement(path) for path in result["paths"][1:] if path.endswith(".json"))
    page = Path("out/report.html").read_text()
    assert "sigmoid units with shortcuts) is 1." in page and "No smaller one can be." in page
    assert (cubecut("report", "out").status, Path("out/report.html").read_text()) == (0, page)
    assert cubecut("inspect", "out", "adder.pla", "--json").json["proof"] == result["proof"]


@pytest.mark.integration
def test_a_second_head_stands_beside_the_width_of_both_tasks(cubecut):
    words = "study P123 --from P12 --second-head --epochs 600 --out out"
    assert "A 3-4-2 sigmoid network" in cubecut(*words.split()).words
    said = cubecut(*words.split(), "--hidden", 3).words
    assert "P12, on its own head, is forgotten by the sigmoid network at epoch 460" in said
    assert "shared by all heads, is 4. With 3, no training can make that" in said


@pytest.mark.parametrize("options", ["--activation relu", "--shortcuts", "--from out --hidden 5"])
def test_an_exact_start_has_the_architecture_that_is_trained(options, cubecut):
    cubecut("study", "P12", "--from", "P12", "--activation", "relu", "--epochs", 0, "--out", "out")
    result = cubecut("train", "P12", "--from", "P12", *options.split(), "--epochs", 0, "--json")
    assert result.json["solved_at"]["sigmoid"] == 0
    assert result.json["activation"] == ("sigmoid" if options == "--shortcuts" else "relu")


@pytest.mark.integration
def test_one_command_ends_with_the_proof_and_the_circuit(cubecut):
    flags = ["--weight-decay", 0.01, "--until-proved", "--out", "o", "--full"]
    said = cubecut("study", *SPARSE.split(), *flags)
    assert "The 24-64-1 ReLU network is proved right on all 2^24 inputs" in said.words
    assert "The target depends on x1 and x2" in said.words
    assert "Checkpoints" in Path("o/report.html").read_text()
    assert "2^24" in statement("o/proof.json")


def test_a_run_on_a_sample_resumes(cubecut):
    cubecut("train", *SPARSE.split(), "--seed", 5, "--epochs", 10, "--out", "run.json")
    again = "train P12 --resume run.json --epochs 20 --json"
    whole = cubecut("train", *SPARSE.split(), "--seed", 5, "--epochs", 30, "--json").json
    assert cubecut(*again.split()).json["final"] == whole["final"]
    assert "to change --batch" in cubecut(*again.split(), "--batch", 8).err


@pytest.mark.parametrize(
    ("flags", "groups"),
    [("3,2", ["3,2"]), ("2,3", [2, 3]), ("2x3", ["2,3"]), ("2,3 --hidden 4", ["2,3", 4])],
)
@pytest.mark.integration
def test_in_a_sweep_only_a_lone_rising_list_compares_widths(cubecut, flags, groups):
    words = f"sweep P12 --hidden {flags} --runs 1 --epochs 0 --workers 1 --out out --json"
    assert [group["hidden"] for group in cubecut(*words.split()).json["groups"]] == groups


@pytest.mark.integration
def test_a_sweep_over_activations_and_its_replay(cubecut):
    words = "sweep P12 P1 --shared --activation relu,sigmoid --hidden 2,3 --runs 4 --epochs 900"
    groups = cubecut(*words.split(), "--workers", 1, "--out", "out", "--json").json["groups"]
    assert [(g["target"], g["activation"], g["solved"]["threshold"] is None) for g in groups] == [
        ("P12 and P1", activation, activation == "relu")
        for activation in ("relu", "relu", "sigmoid", "sigmoid")
    ]
    stored = json.loads(numeric.Sweep.load("out").to_pandas().final[5])
    assert cubecut("replay", "out", 5, "--json").json["final"] == stored


@pytest.mark.parametrize(
    "words",
    [
        "train P12 --activation step",
        "study P123 --n 40",
        "study P12 P1 --holdout 0.5",
        "study P12 --sample 2 --holdout 0.5",
        "study P12 P1 --test P12",
        "study P12 circle",
        "train P12 --from P1 --activation tanh",
        "sweep P12 --from P1 --activation relu,sigmoid --runs 1 --out out",
        "sweep P12 --activation relu,step --runs 1 --out out",
    ],
)
def test_what_is_not_supported_gets_one_line(words, cubecut):
    result = cubecut(*words.split())
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert not list(Path().iterdir())


def test_in_python_a_layered_study_saves_and_refuses_the_figures_of_one_output(tmp_path):
    found = study(["P12", "P1"], activation="tanh", epochs=500)
    assert "report.html" in [path.name for path in found.save(tmp_path)]
    for needs_one_output in (plot.strip, plot.hidden_strip):
        with pytest.raises(BadInput, match="is for one output"):
            needs_one_output(found.run)
