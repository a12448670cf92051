"""Prediction speed over ONNX Runtime's from arrays, and over Polars with it from file to file."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import program
from harness.generated import LARGE, MEDIUM, SMALL, Network, waves, write_csv
from harness.library import Model, Table
from harness.measure import in_fresh_process, median_seconds
from harness.report import Line, Target, duration, print_lines, print_peers, progress, speed
from harness.settings import Settings
from peers import onnx_runtime, polars_predict

# Network, rows and target ratio.
CASES = [(SMALL, 2**21, 4), (MEDIUM, 2**20, 2), (LARGE, 2**17, 1.1)]
FILE_ROWS = 2_000_000


def _model(network: Network) -> Model:
    table = Table(waves(2048, network.inputs).columns())
    return Model.fit(table, **network.options(), solver="adam", epochs=2, control=0)


def _from_arrays(network: Network, rows: int, target: float) -> Line:
    progress(str(network))
    sample = waves(rows, network.inputs)
    ours = rows / median_seconds(_model(network).bare_predictor(sample.inputs()), 9)
    setting = onnx_runtime.best_setting(network, sample.x)
    theirs = rows / median_seconds(onnx_runtime.Predictor(network, setting).bind(sample.x), 9)
    peer = f"{speed(theirs)} ({setting})"
    return Line(f"{network}, from arrays", ours / theirs, Target(least=target), speed(ours), peer)


def _file_to_file(network: Network, rows: int, folder: Path) -> Iterator[Line]:
    name = f"{network}, {rows:,} rows file to file"
    progress(name)
    source, output, model = folder / "rows.csv", folder / "out.csv", folder / "model.netling"
    sample = waves(rows, network.inputs)
    write_csv(sample.inputs(), source)
    _model(network).save(model)

    command = ("predict", model, source, "--bare", "-o", output)
    ours = median_seconds(lambda: program.run(*command), 5)
    our_peak = program.run_gauged(*command)[1]

    setting = onnx_runtime.best_setting(network, sample.x[: rows // 4])
    measure = polars_predict.seconds_and_peak
    (theirs, their_peak), form = min(
        (in_fresh_process(partial(measure, form, network, setting, source, output)), form)
        for form in polars_predict.FORMS
    )
    yield Line(name, theirs / ours, Target(least=2), duration(ours), f"{duration(theirs)} ({form})")
    yield Line("its peak memory, MB", our_peak, Target(most=200), peer=f"{their_peak:.0f} MB")


def run(settings: Settings) -> None:
    print_peers([onnx_runtime.version(), polars_predict.version()])
    lines = [_from_arrays(network, settings.size(rows), target) for network, rows, target in CASES]
    with TemporaryDirectory() as folder:
        lines += _file_to_file(MEDIUM, settings.size(FILE_ROWS), Path(folder))
    print_lines(lines)
