"""A map by R's terra with nnet, timed inside R."""

import os
import subprocess
import sys
from pathlib import Path

from harness.generated import Network
from harness.machine import tool

# What activating the conda environment would set.
ENVIRONMENT = {"PROJ_DATA": f"{sys.prefix}/share/proj", **os.environ}


def seconds_to_map(network: Network, processes: int, inputs: list[Path], output: Path) -> float:
    arguments = (Path(__file__).with_suffix(".R"), *network.hidden, processes, output, *inputs)
    return float(subprocess.check_output([tool("Rscript"), *map(str, arguments)], env=ENVIRONMENT))


def version() -> str:
    code = 'cat(paste("terra", packageVersion("terra"), "with nnet", packageVersion("nnet")))'
    return subprocess.check_output([tool("Rscript"), "-e", code], text=True, env=ENVIRONMENT)
