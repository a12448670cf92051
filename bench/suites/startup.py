"""The time to fit XOR, as a whole process."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import program
from harness.measure import median_seconds
from harness.report import Line, Target, print_lines
from harness.settings import Settings

XOR = "a,b,xor\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n"
OPTIONS = [[], ["--hidden", "4"]]


def run(settings: Settings) -> None:
    lines = []
    with TemporaryDirectory() as folder:
        data, model = Path(folder, "xor.csv"), Path(folder, "xor.netling")
        data.write_text(XOR)
        for options in OPTIONS:
            fit = partial(program.run, "fit", data, "-o", model, *options)
            seconds = median_seconds(fit, settings.size(101))
            name = " ".join(["netling fit xor.csv", *options])
            lines.append(Line(f"`{name}`, ms", seconds * 1e3, Target(most=10)))
    print_lines(lines)
