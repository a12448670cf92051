"""The speed of `netling inspect` on a large numeric CSV file, over that of Polars reading it."""

from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from harness import program
from harness.generated import rugged, write_csv
from harness.measure import median_seconds
from harness.report import Line, Target, figure, print_lines, print_peers, progress
from harness.settings import Settings
from peers import polars_predict

BYTES = 10**9


def _write_table(path: Path, least_bytes: int) -> None:
    """Every block is new, since repeated rows would change the work of finding duplicates."""
    with path.open("wb") as file:
        seed = 0
        while file.tell() < least_bytes:
            write_csv(rugged(100_000, seed).columns(), file, header=seed == 0)
            seed += 1


def run(settings: Settings) -> None:
    print_peers([polars_predict.version()])
    with TemporaryDirectory() as folder:
        path = Path(folder, "large.csv")
        progress("writing the table")
        _write_table(path, settings.size(BYTES))
        megabytes = path.stat().st_size / 1e6
        progress("reading it")
        ours = megabytes / median_seconds(lambda: program.run("inspect", path), 3)
        theirs = megabytes / median_seconds(lambda: pl.read_csv(path), 3)
    speeds = f"{figure(ours)} MB/s", f"{figure(theirs)} MB/s"
    name = f"{megabytes:,.0f} MB, from the page cache"
    print_lines([Line(name, ours / theirs, Target(least=1), *speeds)])
