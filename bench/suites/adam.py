"""Rows trained per second by Adam, over JAX's."""

import statistics

from harness.generated import LARGE, MEDIUM, SMALL, Network, Sample, waves
from harness.library import Model, Table
from harness.measure import let_threads_rest
from harness.report import Line, Target, print_lines, print_peers, progress, speed
from harness.settings import Settings
from peers import jax_adam

ROWS = 65536
# Network, batch, epochs (about a second's worth, which dwarfs the set-up), and target ratio.
CASES = [
    (SMALL, 32, 400, 3),
    (MEDIUM, 32, 64, 2),
    (MEDIUM, 256, 96, 2),
    (LARGE, 256, 16, 1.4),
]


def _rows_per_second(network: Network, batch: int, epochs: int, sample: Sample) -> float:
    table = Table(sample.columns())
    let_threads_rest()
    model = Model.fit(
        table, **network.options(), solver="adam", batch=batch, epochs=epochs, control=0
    )
    description = model.describe()
    return float(table.rows * description["epochs"] / description["train_seconds"])


def run(settings: Settings) -> None:
    print_peers([jax_adam.version()])
    lines = []
    for network, batch, epochs, target in CASES:
        name = f"{network}, batch {batch}"
        progress(name)
        sample = waves(settings.size(ROWS), network.inputs)
        ours = statistics.median(_rows_per_second(network, batch, epochs, sample) for _ in range(3))
        theirs = jax_adam.rows_per_second(network, batch, sample)
        lines.append(Line(name, ours / theirs, Target(least=target), speed(ours), speed(theirs)))
    print_lines(lines)
