"""The P123 run with its events, beside PyTorch and JAX; and memory for long runs and large data."""

import jax
import numpy as np
import torch
from _descent import jax_descent
from _measure import heading, in_child, line, seconds

from cubecut import exact, numeric

EPOCHS = 20_000
start = numeric.starting_network(exact.solve("P12").network, n=3, hidden=3)
data = numeric.dataset("P123")
X, y, weights = (
    data.X.copy(),
    data.y.astype(float),
    [start.W1, start.b1, start.w2, np.array(start.b2)],
)


def with_torch():
    W1, b1, w2, b2 = parameters = [torch.tensor(w, requires_grad=True) for w in weights]
    inputs, targets, optimizer = (
        torch.tensor(X),
        torch.tensor(y),
        torch.optim.SGD(parameters, lr=0.1),
    )
    for _ in range(EPOCHS):
        optimizer.zero_grad()
        logits = torch.sigmoid(inputs @ W1.T + b1) @ w2 + b2
        torch.nn.functional.binary_cross_entropy_with_logits(logits, targets).backward()
        optimizer.step()
    return W1.detach().numpy()


with_jax = jax.jit(jax_descent(data, EPOCHS))
heading("P12 to P123, 20000 epochs, warm. Only cubecut finds events as well")
torch.set_num_threads(1)
contenders = {
    "PyTorch": (with_torch, 2),
    "JAX scan": (lambda: np.asarray(with_jax(weights)), 20),
    "NumPy": (lambda: numeric.train(data, init=start, backend="numpy").final.W1, 3),
    "Numba": (lambda: numeric.train(data, init=start, backend="numba").final.W1, 20),
}
times, finals = {}, {}
for name, (work, repeats) in contenders.items():
    times[name], finals[name] = seconds(work, repeats)
    line(name, f"{1000 * times[name]:.1f} ms")
    np.testing.assert_allclose(finals[name], finals["PyTorch"], atol=1e-9)
for fast, slow, target in (
    ("Numba", "PyTorch", 300),
    ("Numba", "JAX scan", 1),
    ("NumPy", "PyTorch", 5),
):
    ratio = times[slow] / times[fast]
    line(
        f"{fast} against {slow}",
        f"{ratio:.1f} times as fast",
        f"at least {target}",
        ratio >= target,
    )

heading("Whole processes, start-up included")
for what, call in {
    "P123, 20,000 epochs": "train('P123')",
    "P123, 10,000,000 epochs": "train('P123', epochs=10**7)",
    "10,000 points, 8 units, 2000 epochs, inspected": "inspect(train('circle:10000'))",
    "100,000 points, 8 units, 2000 epochs, inspected": "inspect(train('circle:100000'))",
}.items():
    wall, peak, _ = in_child(f"from cubecut.numeric import *; {call}")
    line(what, f"{wall:.1f} s, {peak:.0f} MB")
wall, _, _ = in_child("from cubecut.cli.main import run; run(['--help'])")
line("cubecut --help", f"{wall:.2f} s")
