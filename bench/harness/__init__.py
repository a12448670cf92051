"""What the suites share: calling Netling, data, clocks and reports."""

import sys
from pathlib import Path

# The checkout's own package, which loads the library in build/.
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "python"))
