"""The `netling` program, as a whole process."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from harness.library import NetlingError
from harness.machine import tool
from harness.settings import BUILD


def run(*arguments: str | Path, launcher: Sequence[str] = ()) -> Any:
    """Runs a command and returns its JSON report."""
    program = BUILD / "netling"
    if not program.exists():
        raise NetlingError(f"{program} is missing; run `./dev build`")
    command = [*launcher, program, *arguments, "--json", "--quiet"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise NetlingError(done.stderr.strip() or f"netling ended with status {done.returncode}")
    return json.loads(done.stdout)


def run_gauged(*arguments: str | Path) -> tuple[Any, float]:
    """The same, with the process's peak memory in MB."""
    # A child's peak starts from its parent's size, so the small GNU time must be the parent.
    with NamedTemporaryFile("r") as gauge:
        report = run(*arguments, launcher=[tool("time"), "-f", "%M", "-o", gauge.name])
        return report, int(gauge.read()) * 1024 / 1e6
