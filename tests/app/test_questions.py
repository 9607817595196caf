"""What a file leaves out is asked for, and no default refutes a network that is right."""

import json
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from support import FAULTS, REPORTED, TOYS

from cubecut import exact, formats, numeric
from cubecut.exact.models.weights.layer_order import Order, rival_orders
from cubecut.exact.network_proofs import assumptions
from cubecut.runtime import BadInput

XOR = {"0.weight": [[1, -1], [-1, 1]], "2.weight": [[1, 1]], "2.bias": [-1]}
# With a row for each unit it computes XOR, and with a column it does not.
SQUARE = {"W1": [[1, -1], [-3, 3]], "b1": [0, 0], "W2": [1, 1], "b2": -1}


def saved(weights, name="net.npz"):
    np.savez(name, **weights)
    return name


def asks(outcome, *options):
    is_one_line = (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    return is_one_line and all(option in outcome.err for option in options)


def with_norm(variance, names=("0", "1", "3")):
    """Right on x1 only if the root of variance + epsilon is below 1000 / 75."""
    first, norm, last = names
    weights = {f"{first}.weight": [[1.0]], f"{last}.weight": [[1.0]], f"{last}.bias": [-0.075]}
    return weights | {f"{norm}.running_mean": [0.0], f"{norm}.running_var": [variance]}


@pytest.mark.parametrize(
    "command",
    [
        "inspect net.npz P12",
        "inspect net.npz",
        "verify computes(net.npz,P12)",
        "check proof.json --model net.npz",
        "export net.npz --to blif",
        "train P12 --epochs 1 --init net.npz",
        "study P12 --epochs 1 --from net.npz",
        "sweep P12 --epochs 1 --runs 1 --workers 1 --out out --from net.npz",
    ],
)
def test_each_command_asks_for_the_activation_and_the_slope(command, cubecut):
    cubecut("inspect", saved(XOR), "P12", "--activation", "relu", "--certificate", "proof.json")
    assert asks(cubecut(*command.split()), "--activation")
    leaky = *command.split(), "--activation", "leaky_relu"
    assert asks(cubecut(*leaky), "--slope")
    assert "--slope" not in cubecut(*leaky, "--slope", 0.01).err


@pytest.mark.parametrize(
    "call",
    [
        numeric.as_network,
        numeric.as_network,
        numeric.inspect,
        lambda model, **options: numeric.inspect_checkpoints([model] * 2, "P12", **options),
        lambda model, **options: numeric.run_from_checkpoints([model] * 2, "P12", **options),
        lambda model, **options: numeric.train("P12", init=model, epochs=1, **options),
    ],
)
def test_each_function_asks_too(call):
    with pytest.raises(BadInput, match="give `activation`"):
        call(XOR)
    with pytest.raises(BadInput, match="give `slope`"):
        call(XOR, activation="leaky_relu")
    with pytest.raises(BadInput, match="layout='rows'"):
        call(SQUARE, activation="relu")
    call(XOR, activation="leaky_relu", slope=0.01)


def test_a_toy_is_not_taken_for_sigmoids(cubecut):
    assert asks(cubecut("inspect", TOYS / "majority31.npz", "majority:31"), "--activation")


def test_weights_without_hidden_units_need_no_activation():
    assert numeric.inspect({"weight": [[1, 1]], "bias": [-1]}, "x1 & x2").proof


def test_only_our_own_format_means_sigmoid(cubecut):
    ours = {"W1": [[4, 4], [4, 4]], "b1": [4, -4], "w2": [6, -6], "b2": -3}
    Path("ours.json").write_text(json.dumps(ours))
    assert cubecut("inspect", "ours.json", "P12").status == 0
    assert cubecut("inspect", saved(ours), "P12").status == 0
    assert cubecut("export", "ours.json", "--to", "blif", "--inputs", "pm1").status == 0
    assert asks(cubecut("train", "P12", "--init", "net.npz"), "--activation")
    Path("printed.txt").write_text("".join(f"{k} = tensor({v})\n" for k, v in ours.items()))
    assert asks(cubecut("inspect", "printed.txt", "P12"), "--activation")
    assert asks(cubecut("inspect", saved(SQUARE), "P12"), "--activation")
    by_chance = {"W1": [[1, -1], [-1, 1], [0, 0]], "b1": [0] * 3, "w2": [2, 2, 0], "b2": -3}
    assert asks(cubecut("inspect", saved(by_chance), "P12"), "--activation relu")
    assert cubecut("inspect", "net.npz", "P12", "--activation", "sigmoid").status == 1


def test_a_layout_is_asked_for_where_the_verdict_depends_on_it(cubecut):
    words = "inspect", saved(SQUARE), "P12", "--activation", "relu", "--certificate", "c.json"
    assert asks(cubecut(*words), "--layout rows", "--layout columns")
    assert not Path("c.json").exists()
    assert asks(cubecut("verify", "computes(net.npz, P12)", "--activation", "relu"), "--layout")
    assert cubecut(*words, "--layout", "rows").status == 0
    assert cubecut(*words, "--layout", "columns", "--inputs", "pm1").status == 1
    always = "inspect", saved(SQUARE | {"b2": 1}), "0b1111", "--activation", "relu", "--json"
    assert cubecut(*always).json["assumed"]["layout"] == "columns"


def test_a_square_matrix_in_our_json_has_rows_unless_that_refutes_it(cubecut):
    fields = {"b1": [0, 0], "w2": [1, 1], "b2": -1, "activation": "relu"}
    Path("rows.json").write_text(json.dumps(fields | {"W1": [[1, -1], [-3, 3]]}))
    Path("columns.json").write_text(json.dumps(fields | {"W1": [[1, -3], [-1, 3]]}))
    assert cubecut("inspect", "rows.json", "P12").status == 0
    assert asks(cubecut("inspect", "columns.json", "P12", "--inputs", "pm1"), "--layout columns")
    assert asks(
        cubecut("inspect", REPORTED / "square.npz", "P12", "--activation", "relu"), "--layout"
    )


def test_scores_on_points_do_not_rest_on_a_layout():
    with pytest.raises(BadInput, match=r"gets 0 or 1 of 1 points right.*layout="):
        numeric.inspect(SQUARE, ([[1.5, 1.5]], [0]), activation="relu")


def test_an_epsilon_is_asked_for_where_the_verdict_depends_on_it():
    def verdict(variance, **options):
        return numeric.inspect(with_norm(variance), "x1", activation="relu", **options)

    assert verdict(1.0).proof and verdict(1.0).assumed["epsilon"] == 1e-5
    assert verdict(200.0).proof.verdict == "refuted"
    close = (1000 / 75) ** 2 - 5e-4
    with pytest.raises(BadInput, match=r"proved right with an epsilon of 1e-05.*epsilon=0\.001"):
        verdict(close)
    assert verdict(close, epsilon=1e-5).proof and not verdict(close, epsilon=1e-3).proof


def test_an_undecided_rival_does_not_agree(monkeypatch):
    monkeypatch.setattr(assumptions, "_verdict", lambda *_: "undecided")
    with pytest.raises(BadInput, match="undecided with an epsilon"):
        numeric.inspect(with_norm(1.0), "x1", activation="relu")
    with pytest.raises(BadInput, match="right at each input that was tried with inputs='01'"):
        numeric.inspect({"weight": [[1]], "bias": [0.5]}, "0b11")


def test_a_network_that_is_nearly_right_stays_refuted_beside_an_undecided_choice(monkeypatch):
    monkeypatch.setattr(assumptions, "_verdict", lambda *_: "undecided")
    weights = {"weight": [[1] * 30], "bias": [29]}
    assert numeric.inspect(weights, "1", n=30).proof.counterexample == (-1,) * 30


def test_a_named_norm_may_act_before_or_after_the_activation():
    weights = with_norm(4.0, ("fc1", "bn1", "fc2")) | {"bn1.running_mean": [-1.0]}
    weights["fc1.weight"] = [[1.0, 0.0]]
    options = {"activation": "relu", "epsilon": 0}
    with pytest.raises(BadInput, match=r"'fc1,bn1,relu,fc2' or .*'fc1,relu,bn1,fc2'"):
        numeric.as_network(weights, **options)
    with pytest.raises(BadInput, match="between a layer and the activation"):
        numeric.as_network(weights, layers="fc1,bn1,fc2", **options)
    before = numeric.as_network(weights, layers="fc1,bn1,relu,fc2", **options)
    after = numeric.as_network(weights, layers="fc1,relu,bn1,fc2", **options)
    assert np.allclose([before([-1, 0]), after([-1, 0])], [[[-0.075]], [[0.425]]])


def test_an_order_is_asked_for_where_the_verdict_depends_on_it():
    weights = {"input.weight": [[1, -1], [-1, 1]], "hidden.weight": [[1, 1], [0, 0]]}
    weights |= {"output.weight": [[1, 0]], "output.bias": [-1]}
    with pytest.raises(BadInput, match="layers='input,hidden,output' or layers='hidden,input"):
        numeric.inspect(weights, "P12", activation="relu")
    assert numeric.inspect(weights, "P12", activation="relu", layers="input,hidden,output").proof
    always = numeric.inspect(weights | {"output.bias": [1]}, "0b1111", activation="relu")
    assert always.proof and always.assumed["layers"] == ["input", "hidden", "output"]


def test_the_rival_orders_are_all_that_fit():
    shapes = {"input": (2, 2), **{f"fc{i}": (2, 2) for i in range(1, 6)}, "output": (1, 2)}
    *trunk, head = shapes
    fitting = {
        chain for chain in permutations(trunk) if [n for n in chain if n != "input"] == trunk[1:]
    }
    found = rival_orders(shapes, Order(tuple(trunk), (head,)))
    assert {order.trunk for order in found} == fitting - {tuple(trunk)} and len(found) == 5


def test_a_block_that_may_be_residual_is_asked_about():
    shapes = {"input": (3, 2), "blocks.0.fc1": (4, 3), "blocks.0.fc2": (3, 4), "head": (1, 3)}
    weights = {f"{name}.weight": np.ones(shape) for name, shape in shapes.items()}
    with pytest.raises(BadInput, match=r"'blocks\.0' is added to its input"):
        numeric.as_network(weights, activation="relu")
    assert numeric.as_network(weights, activation="relu", layers=list(shapes)).shape[1:] == [
        3,
        4,
        3,
        1,
    ]


def layered(W, b, **keys):
    document = {"format": "cubecut-network", "version": 2, "layers": [{"W": W, "b": b}]}
    Path("net.json").write_text(json.dumps(document | keys))
    return "net.json"


@pytest.mark.parametrize("command", ["inspect net.json {}", "verify computes(net.json,{})"])
@pytest.mark.parametrize(
    ("W", "b", "target", "fixed", "default", "other"),
    [
        ([[2, 2]], [-1], "x1|x2", "--readout logit", "--inputs pm1", "--inputs 01"),
        ([[1, 1]], [0.25], "x1&x2", "--inputs pm1", "--readout logit", "--readout value"),
        (
            [[0.1, 0.1]],
            [0.45],
            "x1|x2",
            "",
            "--readout logit --inputs pm1",
            "--readout value --inputs 01",
        ),
    ],
)
def test_a_default_does_not_refute(command, W, b, target, fixed, default, other, cubecut):
    layered(W, b)
    words = *command.format(target).split(), *fixed.split()
    assert asks(cubecut(*words), default, other)
    assert cubecut(*words, *default.split()).status == 1
    proved = cubecut(*words, *other.split())
    assert proved.status == 0 and "proved wrong" not in proved.words


@pytest.mark.parametrize("command", ["inspect net.json n>=3", "verify computes(net.json,n>=3)"])
def test_the_default_order_of_bits_does_not_refute(command, cubecut):
    layered([[4, 2, 1]], [-2.5], inputs="01")
    words = *command.split(), "--domain"
    outcome = cubecut(*words, "n:3bits, n < 7")
    assert asks(outcome, "--domain 'n:3bits:high, n < 7'", "--domain 'n:3bits:low, n < 7'")
    assert cubecut(*words, "n:3bits:high, n < 7").status == 0
    assert cubecut(*words, "n:3bits:low, n < 7").status == 1


@pytest.mark.integration
def test_models_with_their_highest_bit_first(cubecut):
    words = "inspect", FAULTS / "highbit.onnx", "n >= 21", "--inputs", "01", "--domain"
    assert asks(cubecut(*words, "n:6bits"), "n:6bits:high")
    assert cubecut(*words, "n:6bits:high").status == 0
    words = "inspect", FAULTS / "residue.onnx", "n % 3", "--readout", "class", "--domain"
    assert asks(cubecut(*words, "n:6bits"), "n:6bits:high")
    (score,) = cubecut(*words, "n:6bits:high", "--inputs", "01", "--json").json["outputs"]
    assert (score["correct"], score["of"]) == (64, 64)


@pytest.mark.parametrize(
    "options", [(), ("--json",), ("--certificate", "c.json"), ("--out", "out")]
)
def test_the_exit_status_tells_the_verdict(options, cubecut):
    words = "inspect", saved(XOR), "--activation", "relu", *options
    assert cubecut(*words, "P12").status == 0
    assert cubecut(*words, "x1 & x2").status == 1
    deep = {"0.weight": np.eye(1, 30), "2.weight": [[1]], "2.bias": [-0.3]}
    assert (
        cubecut("inspect", saved(deep), "x1", "--n", 30, "--activation", "gelu", *options).status
        == 3
    )


def test_the_last_checkpoint_gives_the_status(cubecut):
    right, wrong = saved(XOR, "right.npz"), saved(XOR | {"2.bias": [-9]}, "wrong.npz")
    assert cubecut("inspect", wrong, right, "P12", "--activation", "relu").status == 0
    assert cubecut("inspect", right, wrong, "P12", "--activation", "relu").status == 1


def test_what_is_not_proved_wrong_gives_0(cubecut):
    Path("points.csv").write_text("u,v,y\n0.5,0.4,1\n2.5,0.1,0\n")
    assert cubecut("inspect", saved(XOR), "points.csv", "--activation", "relu").status == 0
    assert cubecut("train", "P123", "--epochs", 1).status == 0


@pytest.mark.integration
def test_an_unsafe_pytorch_opens_no_file(monkeypatch, tmp_path):
    torch = pytest.importorskip("torch")
    torch.save(torch.nn.Linear(2, 1).state_dict(), tmp_path / "net.pt")
    assert isinstance(formats.read_network(tmp_path / "net.pt").network, exact.Network)
    monkeypatch.setattr(torch, "__version__", type(torch.__version__)("2.9.1"))
    monkeypatch.setattr(torch, "load", lambda *_, **__: pytest.fail("it was loaded"))
    with pytest.raises(BadInput, match=r"PyTorch 2\.9\.1 .* upgrade to 2\.10"):
        formats.read_network(tmp_path / "net.pt")
