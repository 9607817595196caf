"""The named parts of a PyTorch module, and what one of them gives as the module runs."""

from typing import Any

import numpy as np

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.models.arrays import doubles, flattened
from cubecut.exact.models.pytorch.reader import borrowed, call_of, plainly
from cubecut.runtime.errors import BadInput, brief
from cubecut.runtime.options import ModelOptions


def _parts(model: Any) -> dict[str, Any]:
    """Any other kind of model has none."""
    named = model.named_modules() if hasattr(model, "named_modules") else ()
    return {name: part for name, part in named if name}


def part_names(model: Any) -> list[str]:
    return list(_parts(model))


def name_of_part(model: Any, part: object) -> str | None:
    return next((name for name, own in _parts(model).items() if own is part), None)


def outputs_of_part(module: Any, name: str, model_options: ModelOptions, X: Floats) -> Floats:
    """A row for each row of the network's inputs."""
    seen: list[Any] = []

    def record(_part: Any, _arguments: Any, output: Any) -> None:
        seen.append(flattened(output)[0].clone())  # a later part may work in place

    with borrowed(module), plainly():  # a fused layer would skip its parts
        call = call_of(module, model_options, X.shape[1])
        with _parts(module)[name].register_forward_hook(record):
            call.outputs(module, X)
    if len(seen) != 1 or len(seen[0]) != len(X):
        raise BadInput(
            f"{brief(name)} does not run just once and give a row for each input; name another "
            "part, or give a hidden layer by its number"
        )
    return doubles(seen[0], f"the output of {name}").reshape(len(X), -1)


def outputs_with_swap(
    module: Any, name: str, model_options: ModelOptions, P: Floats, pairs: Floats
) -> list[Any]:
    """For each first input, while the part's projection by `P` is that at the second."""
    import torch

    first, second = np.hsplit(pairs, 2)
    given = outputs_of_part(module, name, model_options, second)

    def swap(_part: Any, _arguments: Any, output: Any) -> Any:
        own = flattened(output)[0]
        h = doubles(own, f"the output of {name}").reshape(given.shape)
        swapped = torch.tensor(h - h @ P + given @ P).to(own).reshape(own.shape)
        return torch.utils._pytree.tree_map(lambda each: swapped if each is own else each, output)

    with borrowed(module), plainly():
        call = call_of(module, model_options, first.shape[1])
        with _parts(module)[name].register_forward_hook(swap):
            return call.outputs(module, first)
