"""Progress as one line that rewrites itself, in a terminal or a notebook."""

import math
import sys
import time
from typing import TextIO

from netling._library import CProgress

_SECONDS_BETWEEN_REDRAWS = 0.2
_SECONDS_BETWEEN_LOG_LINES = 10


def _wording(progress: CProgress) -> str:
    parts = [progress.stage.decode()]
    if math.isfinite(progress.fraction):
        parts[0] += f" {progress.fraction:.0%}"
    if progress.epoch:
        parts.append(f"epoch {progress.epoch}")
    for name, error in (("training", progress.train_error), ("control", progress.control_error)):
        if math.isfinite(error):
            parts.append(f"{name} error {error:.4g}")
    return ", ".join(parts)


class Display:
    """Unless `verbose`, it shows only the epochs that `report_every` asks for."""

    def __init__(self, stream: TextIO, verbose: bool) -> None:
        self._stream = stream
        self._verbose = verbose
        self._redraws = verbose and (stream.isatty() or "ipykernel" in sys.modules)
        self._width = 0
        self._due = 0.0

    def note(self, text: str) -> None:
        if self._verbose:
            self._print("".join(letter if letter.isprintable() else "?" for letter in text))

    def progress(self, progress: CProgress) -> None:
        if progress.requested:
            self._print(_wording(progress))
        elif self._verbose and time.monotonic() >= self._due:
            (self._redraw if self._redraws else self._print)(_wording(progress))
            pause = _SECONDS_BETWEEN_REDRAWS if self._redraws else _SECONDS_BETWEEN_LOG_LINES
            self._due = time.monotonic() + pause

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=self._stream, flush=True)
            self._width = 0

    def _redraw(self, line: str) -> None:
        self._width = max(self._width, len(line))
        print(f"\r{line:{self._width}}", end="", file=self._stream, flush=True)

    def _print(self, line: str) -> None:
        self.clear()
        print(line, file=self._stream, flush=True)
