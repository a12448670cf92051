"""The default fit of a million rows of 20 columns beside CatBoost: memory, time and error."""

from pathlib import Path
from tempfile import TemporaryDirectory

from harness import program
from harness.generated import rugged, write_csv
from harness.library import Model
from harness.report import Line, Target, duration, figure, print_lines, print_peers, progress
from harness.settings import Settings
from harness.tables import Dataset
from peers import learners

ROWS = 1_000_000


def run(settings: Settings) -> None:
    print_peers([learners.version(learners.CatBoost)])
    rows = settings.size(ROWS)
    train, test = rugged(rows, seed=0), Dataset.of(rugged(rows // 4, seed=1))
    with TemporaryDirectory() as folder:
        data, model = Path(folder, "large.csv"), Path(folder, "large.netling")
        write_csv(train.columns(), data)
        progress("Netling")
        report, peak = program.run_gauged("fit", data, "-o", model)
        our_error = test.error(Model.load(model).predict(test.inputs))
    progress("CatBoost")
    peer = learners.CatBoost(Dataset.of(train))
    errors = our_error, test.error(peer.predict(test))
    times = report["train_seconds"], peer.seconds
    shown_errors = figure(errors[0], digits=4), figure(errors[1], digits=4)
    shown_times = duration(times[0]), duration(times[1])
    print_lines(
        [
            Line(f"peak memory for {rows:,} rows, MB", peak, Target(most=1000)),
            Line("fit time, without reading", times[0] / times[1], Target(most=0.5), *shown_times),
            Line("test RMSE (noise gives 1)", errors[0] / errors[1], Target(most=1), *shown_errors),
        ]
    )
