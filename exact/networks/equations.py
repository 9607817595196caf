"""Layers with exact weights, written out."""

from collections.abc import Sequence

from cubecut.exact.geometry.plane import Plane
from cubecut.exact.networks.layer import Layer
from cubecut.runtime.latex import primes_for


def equations_of(
    layers: Sequence[Layer], names: Sequence[str], numbers: Sequence[str] | None = None
) -> list[str]:
    """The hidden units have these `numbers`, or else are numbered through all layers."""
    if numbers is None:
        numbers = [str(k + 1) for k in range(sum(layer.width for layer in layers[:-1]))]
    values, lines = [list(names)], list[str]()
    after_h, after_y = primes_for("h", values[0]), primes_for("y", values[0])
    for layer in layers:
        read = [name for source in layer.sources for name in values[source]]
        own = [f"h{number}{after_h}" for number in numbers[len(lines) :][: layer.width]]
        is_last = layer is layers[-1]
        if is_last:
            outputs = range(1, layer.width + 1) if layer.width > 1 else [""]
            own = [f"y{number}{after_y}" for number in outputs]
        for name, w, b in zip(own, layer.W.tolist(), layer.b.tolist(), strict=True):
            total = Plane(w, b).expression(read)
            forms = {"step": f"[{total} > 0]", "linear": total}
            value = forms.get(
                "step" if is_last else layer.activation, f"{layer.activation}({total})"
            )
            lines.append(f"{name} = {value}")
        values.append(own)
    return lines
