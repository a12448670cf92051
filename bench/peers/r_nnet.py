"""R's nnet (BFGS), timed inside R."""

import subprocess
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np

from harness.machine import tool
from harness.race import NEVER, Race


def seconds_to_goal(race: Race, seed: int) -> float:
    race = race.standardised()
    cells = np.column_stack([race.sample.x, race.sample.y])
    script = Path(__file__).with_suffix(".R")
    with NamedTemporaryFile() as file:
        cells.tofile(file.name)
        arguments = (file.name, cells.shape[1], race.units, race.goal_sum_of_squares(), seed)
        command = [tool("Rscript"), str(script), *map(str, arguments)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0) as process:
            assert process.stdout
            process.stdout.readline()  # R's start does not count against the limit
            try:
                return float(process.communicate(timeout=race.limit)[0])
            except subprocess.TimeoutExpired:
                process.kill()  # nnet has no time limit of its own
                return NEVER


def version() -> str:
    code = 'cat(paste0("nnet ", packageVersion("nnet"), " on R ", getRversion()))'
    return subprocess.check_output([tool("Rscript"), "-e", code], text=True)
