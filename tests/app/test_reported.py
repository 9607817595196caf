"""Small files of the kinds that were once misread, each with its right answer."""

import pytest
from support import REPORTED

XOR = "x1^x2"


def needs_libraries(*case):
    return pytest.param(*case, marks=pytest.mark.integration)


@pytest.fixture
def command(cubecut):
    def run(text):
        words = [REPORTED / word if (REPORTED / word).is_file() else word for word in text.split()]
        return cubecut(*words)

    return run


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("solve question_mark.csv", "line 2, column 'q': '?' is a missing value"),
        ("train typo_row.csv", "line 2, column 'length': 'O.5' is not a number"),
        ("solve votes.data --columns 2-5", "--missing skip"),
        ("solve surplus.arff", "4 values for 3 attributes"),
        ("cut empty_bias.csv", "line 2: it has 3 numbers"),
        (f"inspect square.npz {XOR} --activation relu", "--layout rows or --layout columns"),
        (f"inspect from_scratch.npz {XOR} --inputs 01", "give --activation"),
        needs_libraries(f"inspect leaky.pt {XOR} --activation leaky_relu", "give --slope"),
        needs_libraries(f"inspect zero_one.onnx {XOR}", "proved right with --inputs 01"),
        needs_libraries(f"inspect threshold.pt {XOR} --activation step", "'step.threshold'"),
        needs_libraries(f"inspect prelu.pt {XOR} --activation leaky_relu", "activation.weight"),
        needs_libraries(f"inspect own_sigmoid.h5 {XOR}", "this is the model's own"),
    ],
)
def test_refusals(command, text, cause):
    outcome = command(text)
    assert outcome.status == 2 and cause in outcome.err and outcome.err.count("\n") == 1


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("solve votes.data --columns 2-5 --missing skip", "lines 5 and 14. Cut number 1"),
        ("inspect one_hot.json one_hot.csv", "it can be told from a1."),
        (f"inspect from_scratch.npz {XOR} --inputs 01 --activation relu", "is proved right"),
        (f"inspect lists.json {XOR} --inputs 01 --activation relu", "is proved right"),
        ("inspect overflow.npz P123 --n 4 --activation relu", "Is it right on every input?"),
        ("solve carry.blif", "table 0xe8,"),
        ("solve xor.bench", "table 0x6,"),
        ("solve odd.v", "table 0x96,"),
        ("solve xor.cnf", "table 0x6,"),
        needs_libraries(f"inspect packed.onnx.gz {XOR} --inputs 01", "is proved right"),
        needs_libraries(f"inspect leaky.pt {XOR} --activation leaky_relu --slope 0.01", "Yes."),
        needs_libraries(f"inspect zero_one.onnx {XOR} --inputs 01", "is proved right"),
        needs_libraries("inspect bf16.pt parity:6 --activation relu", "not proved for bfloat16"),
        needs_libraries(
            "inspect no_output_bias.pt x1&x2 --activation sigmoid", "minimum? Undecided."
        ),
        needs_libraries("inspect ties.onnx 0 --n 12 --inputs 01 --time-limit 5", "is proved right"),
    ],
)
def test_answers(command, text, said):
    outcome = command(text)
    assert (outcome.status, outcome.err) == (0, "") and said in outcome.words


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            f"inspect square.npz {XOR} --activation relu --layout columns --inputs pm1 "
            "--readout logit",
            "is proved wrong at",
        ),
        needs_libraries("inspect high_low.onnx high_low.csv", "right at 0 of 4"),
        needs_libraries(f"inspect tied.safetensors {XOR} --activation relu", "is proved wrong"),
        needs_libraries(
            f"inspect leaky.pt {XOR} --activation leaky_relu --slope 0.5", "input? No."
        ),
    ],
)
def test_refutations(command, text, said):
    outcome = command(text)
    assert (outcome.status, outcome.err) == (1, "") and said in outcome.words


def test_a_certificate_is_held_against_a_models_file(command):
    command(f"inspect lists.json {XOR} --inputs 01 --activation relu --certificate c.json")
    assert command("check c.json --model lists.json --activation relu").status == 0
    assert command("check c.json --model square.npz --activation relu").status == 1
