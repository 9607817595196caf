"""Which claims about floating point may be made of a model, and which fit its file."""

from cubecut.exact.models.reading import Reading
from cubecut.exact.networks.network import Network
from cubecut.proofs.checker.networks.rounding import FORMATS

USUAL_FORMAT = "float32"
"""For weights that come in no format, such as those of a JSON file."""

INACCURATE_CURVES = {"float64": ("gelu_tanh", "selu", "softplus"), "float16": ("softplus",)}
"""A library computes these less accurately than the checker assumes.

PyTorch's softplus returns z above 20. ONNX Runtime's may overflow in both formats, and it has the
constants of the other two curves in float32.
`tests/integration/test_library_curves.py` measures all curves in all formats.
"""

_LAST_FUNCTIONS = {"linear": None, "log_softmax": "softmax"}


def format_of(reading: Reading) -> str:
    """The one that the model runs in, or of several the narrowest."""
    return reading.number_format or USUAL_FORMAT


def last_function(reading: Reading) -> str | None:
    """By its name in a claim. None if no rounding follows the logits."""
    return _LAST_FUNCTIONS.get(reading.ending, reading.ending)


def inaccurate_curve(network: Network, name: str) -> str | None:
    """One of its activations that rules out a claim for this format."""
    curves = INACCURATE_CURVES.get(name, ())
    return next((each.activation for each in network.layers if each.activation in curves), None)


def misfit(reading: Reading, name: str, then: str | None) -> str | None:
    """Why a claim for the format `name`, and the last function `then`, is not about this model."""
    own, last = reading.number_format, last_function(reading)
    if own and not _holds_all_numbers(own, of=name):
        return f"the claim is for {name}, and the model runs in {own}"
    if last and then != last:
        return f"the claim for {name} leaves out the model's last {reading.ending}"
    runs_in = own or name
    if curve := inaccurate_curve(reading.network, runs_in):
        return f"in {runs_in}, libraries compute {curve} less accurately than the claim assumes"
    return None


def _holds_all_numbers(name: str, *, of: str) -> bool:
    """Then it errs no more, and a claim for the narrower format covers it."""
    wide, narrow = FORMATS[name], FORMATS[of]
    return wide.digits >= narrow.digits and wide.top >= narrow.top
