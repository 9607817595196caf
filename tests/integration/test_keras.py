"""Keras models, live and saved, held against their own predictions."""

import os

import h5py
import numpy as np
import pytest
from scipy.special import expit, softmax

from cubecut import formats, numeric
from cubecut.runtime import BadInput

os.environ["KERAS_BACKEND"] = "torch"

import keras
from keras import layers

X = np.random.default_rng(0).normal(size=(30, 3)).astype("float32")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def chain(*parts):
    return keras.Sequential([keras.Input((3,)), *parts])


def graph(function):
    x = keras.Input((3,))
    return keras.Model(x, function(x))


def trained(model):
    rng = np.random.default_rng(0)
    model.set_weights(
        [rng.uniform(-1 if w.ndim == 2 else 0.2, 1, w.shape) for w in model.get_weights()]
    )
    return model


def agrees(network, model):
    theirs = model.predict(X, verbose=0)
    theirs = np.hstack(theirs) if isinstance(theirs, list) else theirs
    ending = {"logit": expit, "class": lambda z: softmax(z, 1), None: np.asarray}[network.readout]
    return np.allclose(ending(network(X)), theirs, rtol=1e-4, atol=1e-5)


def skipping(x):
    h = layers.Dense(3, "relu", name="dense_2")(x)
    inner = keras.Sequential([layers.Dense(3), layers.BatchNormalization(), layers.LeakyReLU(0.1)])
    shared = layers.Dense(3, "tanh", use_bias=False, name="dense_1")
    h = shared(shared(layers.Add()([h, inner(h)])))
    h = graph(lambda y: layers.Subtract()([layers.Dense(3, "relu")(y), y]))(h)
    return layers.Dense(1, "sigmoid", name="last")(layers.Concatenate()([h, x]))


NAMES = [
    "relu",
    "sigmoid",
    "tanh",
    "leaky_relu",
    "gelu",
    "swish",
    "elu",
    "selu",
    "softplus",
    "mish",
]
MODELS = {
    **{
        name: lambda name=name: chain(layers.Dense(3, name), layers.Dense(3, name), layers.Dense(2))
        for name in NAMES
    },
    "layers": lambda: chain(
        layers.Rescaling(2, -1),
        layers.Dense(4),
        layers.BatchNormalization(scale=False),
        layers.ReLU(negative_slope=0.5),
        layers.Dropout(0.5),
        layers.Dense(3),
        layers.Activation("tanh"),
        layers.Dense(3),
        layers.Softmax(),
    ),
    "skips": lambda: graph(skipping),
    "heads": lambda: graph(
        lambda x: [layers.Dense(1, "sigmoid")(h) for h in [layers.Dense(2, "relu")(x)] * 2]
    ),
}


@pytest.mark.parametrize("name", MODELS)
def test_models_and_their_files(name):
    model = trained(MODELS[name]())
    assert agrees(numeric.as_network(model), model)
    for path in ("model.keras", "model.h5"):
        model.save(path)
        assert agrees(formats.read_network(path).network, model)


def residual(x):
    h = layers.Conv2D(2, 3, padding="same", activation="tanh")(x)
    return layers.Dense(1)(layers.Concatenate()([layers.Add()([h, x]), x]))


ON_GRIDS = {
    "lines": lambda: [
        keras.Input((7, 2)),
        layers.Conv1D(4, 3, padding="causal", dilation_rate=2, activation="relu"),
        layers.Conv1D(2, 2, padding="same", dilation_rate=3, groups=2, use_bias=False),
        layers.ZeroPadding1D((2, 1)),
        layers.Conv1D(3, 3, padding="same", strides=2),
        layers.BatchNormalization(),
        layers.Conv1D(2, 2, padding="causal", strides=2, activation="tanh"),
        layers.Conv1D(2, 2),
    ],
    "planes": lambda: [
        keras.Input((4, 5, 2)),
        layers.Rescaling(2, -1),
        layers.Normalization(mean=[1, 2], variance=[4, 3]),
        layers.ZeroPadding2D(((1, 0), (2, 1))),
        layers.Conv2D(4, (2, 3), padding="same", strides=(1, 2), groups=2),
        layers.BatchNormalization(axis=3),
        layers.ReLU(),
        layers.Conv2D(2, 2, dilation_rate=(2, 1)),
        layers.Flatten(),
        layers.Dense(2),
    ],
    "pooled lines": lambda: [
        keras.Input((11, 2)),
        layers.MaxPooling1D(3, 2),
        layers.AveragePooling1D(2),
        layers.GlobalAveragePooling1D(),
    ],
    "pooled planes": lambda: [
        keras.Input((5, 6, 1)),
        layers.Conv2D(2, 1),
        layers.MaxPooling2D(),
        layers.AveragePooling2D((1, 2), 1),
        layers.GlobalAveragePooling2D(keepdims=True),
    ],
    "long strides": lambda: [
        keras.Input((18,)),
        layers.Reshape((-1, 3, 1)),
        layers.Conv2D(2, 1, padding="same", strides=3),
    ],
    "skips": lambda: [x := keras.Input((3, 3, 2)), keras.Model(x, residual(x))],
}


@pytest.mark.parametrize("name", ON_GRIDS)
def test_convolutions_and_their_files(name):
    model = trained(keras.Sequential(ON_GRIDS[name]()))
    grids = np.random.default_rng(0).normal(size=(9, *model.input_shape[1:])).astype("float32")
    theirs = model.predict(grids, verbose=0).reshape(9, -1)
    model.save("model.keras")
    model.save("model.h5")
    for source in (model, "model.keras", "model.h5"):
        assert np.allclose(numeric.as_network(source)(grids.reshape(9, -1)), theirs, atol=1e-4)


def test_a_grid_of_any_size_needs_its_shape():
    model = keras.Sequential([keras.Input((None, None, 1)), layers.Conv2D(1, 3)])
    with pytest.raises(BadInput, match=r"\?x\?x1; give all sizes, as in shape='4x4x1'"):
        numeric.as_network(model)
    assert numeric.as_network(model, shape="3x5x1").shape == [15, 3]
    with pytest.raises(BadInput, match="channels last"):
        first = layers.Conv1D(1, 2, data_format="channels_first")
        numeric.as_network(keras.Sequential([keras.Input((1, 4)), first]))
    with pytest.raises(BadInput, match="pass the model itself"):
        numeric.as_network(model.get_weights(), activation="relu")


def test_operators_and_an_activation_that_is_a_layer():
    model = trained(
        graph(
            lambda x: layers.Dense(1)(
                keras.ops.relu(x - 2.0 * layers.Dense(3, layers.LeakyReLU(0.3))(x)) + x
            )
        )
    )
    model.save("model.keras")
    assert agrees(numeric.as_network(model), model)
    assert agrees(formats.read_network("model.keras").network, model)


def test_a_list_of_weights_and_an_export_to_onnx():
    model = trained(MODELS["relu"]())
    assert agrees(numeric.as_network(model.get_weights(), activation="relu"), model)
    model = trained(graph(skipping))
    model(X)
    model.export("model.onnx", format="onnx", verbose=False)
    assert agrees(formats.read_network("model.onnx").network, model)


class Own(keras.Model):
    def __init__(self, skip=0):
        super().__init__()
        self.first, self.second, self.skip = layers.Dense(3, "relu"), layers.Dense(1), skip

    def call(self, x):
        return self.second(self.first(x) + self.skip * x)


def test_a_subclass_is_held_against_its_own_call():
    plain, other = Own(), Own(skip=1)
    with pytest.raises(BadInput, match="no weights yet"):
        numeric.as_network(plain)
    plain(X), other(X)
    assert agrees(numeric.as_network(plain), plain)
    with pytest.raises(BadInput, match="Rounding does not explain"):
        numeric.as_network(other)
    plain.save("own.keras")
    with pytest.raises(BadInput, match=r"Own.*no file holds"):
        formats.read_network("own.keras")


class Dense(layers.Dense):
    def call(self, x):
        return -super().call(x)


def relu(x):
    return -x


@pytest.mark.parametrize(
    ("layer", "message"),
    [
        (lambda: layers.LayerNormalization(name="n"), r"LayerNormalization \(n\)"),
        (lambda: layers.Lambda(lambda x: -x), "Lambda"),
        (lambda: layers.ReLU(max_value=6), "max_value"),
        (lambda: layers.Dense(3, "hard_sigmoid"), "hard_sigmoid"),
        (lambda: layers.Dense(3, relu), "activation 'relu' is not read"),
        (lambda: Dense(3), r"\.Dense"),
    ],
)
def test_refusals_name_the_layer(layer, message):
    model = chain(layers.Dense(3), layer(), layers.Dense(1))
    model.save("model.keras")
    with pytest.raises(BadInput, match=message):
        formats.read_network("model.keras")
    with pytest.raises(BadInput, match=message):
        numeric.as_network(model)


def test_files_that_do_not_hold_a_model():
    model = chain(layers.Dense(1, name="d"))
    model.save_weights("only.weights.h5")
    with pytest.raises(BadInput, match=r"model\.save"):
        formats.read_network("only.weights.h5")
    for change, message in [("size", "number of weights"), ("link", "does not hold")]:
        model.save("model.h5")
        with h5py.File("model.h5", "a") as file:
            group = file["model_weights/d"]
            del group[name := group.attrs["weight_names"][0]]
            if change == "size":
                group.create_dataset(name, (10**6, 10**6), "f4", chunks=True)
            else:
                group[name] = h5py.ExternalLink("only.weights.h5", "layers/dense/vars/0")
        with pytest.raises(BadInput, match=message):
            formats.read_network("model.h5")
