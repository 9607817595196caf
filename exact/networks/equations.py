"""Layers with exact weights, written out."""

from collections.abc import Sequence

from cubecut.exact.geometry.plane import Plane
from cubecut.exact.networks.layer import Layer
from cubecut.runtime.latex import primes_for


def equations_of(layers: Sequence[Layer], names: Sequence[str]) -> list[str]:
    """The hidden units are numbered through all layers."""
    values, lines = [list(names)], list[str]()
    after_h, after_y = primes_for("h", values[0]), primes_for("y", values[0])
    for layer in layers:
        read = [name for source in layer.sources for name in values[source]]
        own = [f"h{len(lines) + unit}{after_h}" for unit in range(1, layer.width + 1)]
        is_last = layer is layers[-1]
        if is_last:
            numbers = range(1, layer.width + 1) if layer.width > 1 else [""]
            own = [f"y{number}{after_y}" for number in numbers]
        for name, w, b in zip(own, layer.W.tolist(), layer.b.tolist(), strict=True):
            total = Plane(w, b).expression(read)
            forms = {"step": f"[{total} > 0]", "linear": total}
            value = forms.get(
                "step" if is_last else layer.activation, f"{layer.activation}({total})"
            )
            lines.append(f"{name} = {value}")
        values.append(own)
    return lines
