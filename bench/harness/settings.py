"""What the command line chose, and where things are."""

from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"


class UnavailableError(Exception):
    """Data or a tool that a measurement needs is not on this machine."""


@dataclass(frozen=True)
class Settings:
    short: bool
    data: Path
    tables: list[str] | None
    efforts: list[str]
    peers: list[str]
    problems: list[str]
    limit: float

    def size(self, full: int) -> int:
        """A count of rows or repeats, cut down in a short run."""
        return max(1, full // 16) if self.short else full
