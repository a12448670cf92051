"""The machine that the figures come from."""

import os
import platform
import re
import shutil
import sys
from pathlib import Path

from harness.settings import UnavailableError


def cores() -> int:
    return len(os.sched_getaffinity(0))


def use_cores(count: int) -> None:
    """Gives every contender the same CPUs. Call it before any library starts its threads."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:count])


def cpu_name() -> str:
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return found[1] if found else platform.machine()


def tool(name: str) -> str:
    """The path of a program, preferring the one in this Python's environment."""
    path = shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name)
    if path is None:
        raise UnavailableError(f"`{name}` is not installed")
    return path
