"""How a network is trained."""

from collections.abc import Iterable
from dataclasses import dataclass

from cubecut.exact.targets.target import Target
from cubecut.runtime.compiled import has_numba
from cubecut.runtime.errors import BadInput, require_choice, require_integer, require_positive

LOSSES = ("bce", "mse", "hinge")
OPTIMIZERS = ("gd", "sgd", "adam")
BACKENDS = ("numpy", "numba")
COMPILED_ACTIVATIONS = ("sigmoid", "relu", "tanh", "leaky_relu")
"""Those that the Numba kernel has, in the order of its numbers for them."""


def choose_backend(backend: str | None, activations: Iterable[str]) -> str:
    if missing := set(activations) - set(COMPILED_ACTIVATIONS):
        if backend == "numba":
            raise BadInput(f"the numba back end has no {min(missing)} units")
        return backend or "numpy"
    if backend == "numba" and not has_numba():
        raise BadInput("the numba back end needs cubecut's extra 'fast'")
    return backend or ("numba" if has_numba() else "numpy")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`gd` and `adam` use all samples at once, or a `batch`; `sgd` takes them one at a time.

    `weight_decay` times each weight and bias is added to its gradient, as in PyTorch.
    """

    loss: str
    optimizer: str
    lr: float
    backend: str
    weight_decay: float = 0.0
    batch: int | None = None
    batch_seed: int = 0

    def __post_init__(self) -> None:
        require_choice("the loss", self.loss, LOSSES)
        require_choice("the optimizer", self.optimizer, OPTIMIZERS)
        require_choice("the back end", self.backend, BACKENDS)
        object.__setattr__(self, "lr", require_positive("the learning rate", self.lr))
        decay = require_positive("the weight decay", self.weight_decay, or_zero=True)
        object.__setattr__(self, "weight_decay", decay)
        object.__setattr__(self, "batch_seed", require_integer("the seed", self.batch_seed, 0))
        if self.batch is not None:
            object.__setattr__(self, "batch", require_integer("the batch", self.batch, 1))
            if self.optimizer == "sgd":  # which is what most people call descent on minibatches
                object.__setattr__(self, "optimizer", "gd")

    def state_size(self, parameters: int) -> int:
        """Adam's state holds two moments after the parameters."""
        return parameters * (3 if self.optimizer == "adam" else 1)

    def __str__(self) -> str:
        batch = f", batches of {self.batch}" if self.batch else ""
        decay = f", weight decay {self.weight_decay:g}" if self.weight_decay else ""
        return f"{self.loss}, {self.optimizer}, rate {self.lr:g}{batch}{decay}, {self.backend}"


def default_epochs(target: Target) -> int:
    return 20000 if target.is_boolean else 2000


def default_hidden(target: Target) -> int:
    return target.n if target.is_boolean else 8
