"""A CSV file with predictions added, by Polars and ONNX Runtime."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl

from harness.generated import Network
from harness.measure import median_seconds, peak_megabytes
from peers.onnx_runtime import Predictor, Setting


def _predicted(predictor: Predictor, frame: pl.DataFrame) -> pl.Series:
    return pl.Series("y_pred", predictor.bind(frame.cast(pl.Float32).to_numpy(order="c"))())


def _floats(source: Path) -> pl.LazyFrame:
    names = pl.scan_csv(source).collect_schema().names()
    return pl.scan_csv(source, schema=dict.fromkeys(names, pl.Float32))


def _whole(predictor: Predictor, source: Path, output: Path) -> None:
    frame = _floats(source).collect()
    frame.with_columns(_predicted(predictor, frame)).write_csv(output)


def _streamed(predictor: Predictor, source: Path, output: Path) -> None:
    """Keeps the cells as text, which saves formatting them again."""
    cells = pl.scan_csv(source, infer_schema=False)
    cells.map_batches(
        lambda batch: batch.with_columns(_predicted(predictor, batch)),
        schema={**cells.collect_schema(), "y_pred": pl.Float32},
        streamable=True,
    ).sink_csv(output, quote_style="never")


def _copied_lines(predictor: Predictor, source: Path, output: Path) -> None:
    """Reads the file twice: as numbers to predict from, and as whole lines to copy."""
    predicted = _predicted(predictor, _floats(source).collect())
    lines = pl.read_csv(source, separator="\x1f", quote_char=None, infer_schema=False)
    lines.with_columns(predicted).write_csv(output, quote_style="never")


FORMS: dict[str, Callable[[Predictor, Path, Path], None]] = {
    "whole table": _whole,
    "streamed": _streamed,
    "copied lines": _copied_lines,
}


def seconds_and_peak(
    form: str, network: Network, setting: Setting, source: Path, output: Path
) -> tuple[float, float]:
    """The time leaves out Python's start and imports. The peak, in MB, is the whole process's."""
    work = partial(FORMS[form], Predictor(network, setting), source, output)
    work()
    peak = peak_megabytes()
    return median_seconds(work, 3), peak


def version() -> str:
    return f"Polars {pl.__version__}"
