"""Measures Netling beside its peers, and prints each result beside its target, as Markdown."""

import argparse
import os
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from harness import machine
from harness.report import print_text
from harness.settings import ROOT, Settings, UnavailableError

SUITES = [
    "adam",
    "predict",
    "python",
    "startup",
    "read",
    "lm",
    "reference",
    "accuracy",
    "exact",
    "scale",
    "map",
    "interfaces",
    "studio",
    "serve",
    "scenarios",
    "suggest",
    "labels",
    "oracle",
    "ways",
]
EFFORTS = ["quick", "standard", "best"]
PEERS = ["catboost", "lightgbm", "mlp", "numpy", "fann", "nnet", "lbfgs"]
PROBLEMS = ["saddle", "sinc", "friedman", "memory"]


def _some_of(choices: list[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = [] if text == "none" else text.split(",")
        if not set(names) <= set(choices):
            raise argparse.ArgumentTypeError(f"choose from {', '.join(choices)}, or none")
        return names

    return parse


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help=f"{', '.join(SUITES)}; else all")
    add("--cores", type=int, default=2, help="CPUs for every contender (default 2)")
    add("--short", action="store_true", help="only check that the suites run, on small sizes")
    add(
        "--data",
        type=Path,
        default=ROOT.parent / "shared" / "data",
        metavar="DIR",
        help="holds regression/*.csv and classification/*.csv, each with its target last",
    )
    for_tables = "for accuracy, labels and ways"
    add("--tables", type=lambda text: text.split(","), metavar="NAME,...", help=for_tables)
    for name, choices, suites in [
        ("--efforts", EFFORTS, "accuracy"),
        ("--peers", PEERS, "accuracy and lm"),
        ("--problems", PROBLEMS, "lm"),
    ]:
        text = f"for {suites}: some of {', '.join(choices)}, or none; else all"
        add(name, type=_some_of(choices), default=choices, metavar="NAME,...", help=text)
    add("--limit", type=float, default=10, metavar="SECONDS", help="for each lm run (default 10)")
    return parser


def _run(suites: list[str], settings: Settings) -> int:
    from harness import library  # loads BLAS, so it waits until the CPUs are chosen

    try:
        print_text(
            f"Netling {library.version()} with {library.kernel_set()} kernels, "
            f"on {machine.cores()} cores of {machine.cpu_name()}."
        )
    except library.NetlingError as error:
        sys.exit(str(error))
    if settings.short:
        print_text("**A short run: its figures and verdicts mean nothing.**")
    failed = False
    for name in suites:
        suite = import_module(f"suites.{name}")
        print_text(f"## {name}\n\n{suite.__doc__}")
        try:
            suite.run(settings)
        except UnavailableError as reason:
            print_text(f"Skipped: {reason}.")
        except library.NetlingError as error:
            print_text(f"**Failed:** {error}")
            failed = True
    return int(failed)


def main() -> int:
    parser = _parser()
    arguments = vars(parser.parse_intermixed_args())
    suites, cores = arguments.pop("suites") or SUITES, arguments.pop("cores")
    if unknown := set(suites) - set(SUITES):
        parser.error(f"no suite {', '.join(unknown)}; choose from {', '.join(SUITES)}")
    if cores < 1 or arguments["limit"] <= 0:
        parser.error("--cores and --limit must be positive")
    machine.use_cores(cores)
    # Forcing an older kernel on OpenBLAS would slow the peers.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    return _run(suites, Settings(**arguments))


if __name__ == "__main__":
    sys.exit(main())
