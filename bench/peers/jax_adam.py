"""Adam in JAX, with a whole epoch in one `jit` and `scan`."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.flatten_util import ravel_pytree

from harness.generated import Network, Sample
from harness.measure import fastest, in_fresh_process, median_seconds

# Compiles the loop over batches into one kernel, which helps small networks and hurts large ones.
WHOLE_LOOP = "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=100000000"


def _trainer(network: Network, batch: int, sample: Sample, flat: bool) -> Callable[[], None]:
    """A call that trains for one more epoch. `flat` keeps all the weights in one vector."""
    activation = getattr(jax.nn, network.activation)
    layers = jax.tree.map(jnp.asarray, network.random_layers())
    weights, as_layers = ravel_pytree(layers) if flat else (layers, list)
    adam = optax.adam(1e-3)

    def loss(weights: Any, x: jax.Array, y: jax.Array) -> jax.Array:
        *hidden, (last_matrix, last_bias) = as_layers(weights)
        for matrix, bias in hidden:
            x = activation(x @ matrix + bias)
        return jnp.mean(((x @ last_matrix + last_bias)[:, 0] - y) ** 2)

    def step(state: Any, rows: tuple[jax.Array, jax.Array]) -> tuple[Any, None]:
        weights, moments = state
        updates, moments = adam.update(jax.grad(loss)(weights, *rows), moments)
        return (optax.apply_updates(weights, updates), moments), None

    @jax.jit
    def epoch(state: Any, x: jax.Array, y: jax.Array, batches: jax.Array) -> Any:
        return jax.lax.scan(step, state, (x[batches], y[batches]))[0]

    state = (weights, adam.init(weights))
    x, y = jnp.asarray(sample.x), jnp.asarray(sample.y)
    rng = np.random.default_rng(0)

    def train() -> None:
        nonlocal state
        # NumPy shuffles in linear time, where JAX would sort.
        batches = rng.permutation(len(y)).astype(np.int32).reshape(-1, batch)
        state = epoch(state, x, y, batches)
        jax.tree.leaves(state)[0].block_until_ready()

    return train


def _epoch_seconds(network: Network, batch: int, sample: Sample, flags: str) -> float:
    os.environ["XLA_FLAGS"] = flags  # read once for each process, at the first computation
    trainers = [_trainer(network, batch, sample, flat) for flat in (False, True)]
    return median_seconds(fastest(trainers, lambda trainer: trainer), 9)


def rows_per_second(network: Network, batch: int, sample: Sample) -> float:
    """In the fastest form, with shuffling and without compiling."""
    return len(sample.y) / min(
        in_fresh_process(partial(_epoch_seconds, network, batch, sample, flags))
        for flags in ("", WHOLE_LOOP)
    )


def version() -> str:
    return f"JAX {jax.__version__} with Optax {optax.__version__}"
