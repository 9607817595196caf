"""Whole sweeps, rows and files included, beside JAX's bare `vmap` and `scan`."""

import tempfile
import time

import jax
import jax.numpy as jnp
import numpy as np
from _measure import heading, in_child, line, seconds

from cubecut import numeric

jax.config.update("jax_enable_x64", True)
EPOCHS = 20_000


def with_cubecut(n, runs, workers, epochs=EPOCHS):
    with tempfile.TemporaryDirectory() as folder:
        sweep = numeric.sweep(f"parity:{n}", runs=runs, epochs=epochs, workers=workers, out=folder)
        return sweep.replay(0).final.W1


def jax_trainer(n, runs):
    data = numeric.dataset(f"parity:{n}")
    X, y = data.X, data.y.astype(float)
    starts = [numeric.starting_network(n=n, rng=seed) for seed in range(runs)]
    weights = [
        jnp.array([getattr(start, key) for start in starts]) for key in ("W1", "b1", "w2", "b2")
    ]

    def loss(parameters):
        W1, b1, w2, b2 = parameters
        logits = jax.nn.sigmoid(X @ W1.T + b1) @ w2 + b2
        return jnp.mean(jax.nn.softplus(logits) - y * logits)

    def step(parameters, _):
        return jax.tree.map(
            lambda w, slope: w - 0.1 * slope, parameters, jax.grad(loss)(parameters)
        ), None

    compiled = (
        jax.jit(jax.vmap(lambda p: jax.lax.scan(step, p, length=EPOCHS)[0][0]))
        .lower(weights)
        .compile()
    )
    return lambda: np.asarray(compiled(weights))[0]


for n, runs, jax_batches in ((3, 8192, (16, 64, 256, 1024)), (6, 512, (4, 16, 64))):
    heading(
        f"{n}-{n}-1 networks on parity, {EPOCHS} epochs, warm. CPU time for each network and epoch"
    )
    for workers in (1, 2):
        with_cubecut(n, 4096, workers, epochs=1)
    cpu, ours = seconds(lambda n=n, runs=runs: with_cubecut(n, runs, 1), clock=time.process_time)
    line(f"cubecut, {runs} networks", f"{cpu / runs / EPOCHS * 1e9:.0f} ns")
    baselines = []
    for batch in jax_batches:
        took, theirs = seconds(jax_trainer(n, batch), clock=time.process_time)
        np.testing.assert_allclose(ours, theirs, atol=1e-7)
        baselines.append(took / batch)
        line(f"JAX, {batch} networks at once", f"{took / batch / EPOCHS * 1e9:.0f} ns")
    ratio = min(baselines) / (cpu / runs)
    line("against JAX's best", f"{ratio:.1f} times as fast", "at least 4", ratio >= 4)
    one, two = (seconds(lambda n=n, runs=runs, w=w: with_cubecut(n, runs, w), 2)[0] for w in (1, 2))
    line(
        f"two cores against one ({two:.1f} s, {one:.1f} s)",
        f"{one / two:.2f} times as fast",
        "at least 1.8",
        one / two >= 1.8,
    )

heading("Memory of the largest process: P123, 2000 epochs")
for runs in (10_000, 100_000):
    with tempfile.TemporaryDirectory() as folder:
        wall, peak, _ = in_child(
            f"from cubecut import numeric; numeric.sweep('P123', runs={runs}, "
            f"epochs=2000, out={folder!r})"
        )
    line(f"{runs} networks", f"{wall:.0f} s, {peak:.0f} MB")
