"""Source folders depend only downward, in the order that docs/architecture.md lists them."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT

pytestmark = pytest.mark.optimised

LAYERS = re.findall(r"^\| `src/(\w+)`", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)


def includes(folder):
    """Each source below the folder with each header that it names in quotes, as paths."""
    for source in (ROOT / folder).rglob("*"):
        if source.suffix in (".c", ".h", ".cpp"):
            for name in re.findall(r'^\s*#\s*include "(.*)"', source.read_text(), re.MULTILINE):
                places = (base / name for base in (source.parent, ROOT / "include", ROOT / "src"))
                header = next(filter(Path.exists, places))
                yield source.relative_to(ROOT), Path(os.path.relpath(header, ROOT))


def test_every_folder_has_its_place():
    assert sorted(LAYERS) == sorted(path.name for path in (ROOT / "src").iterdir())


def test_the_library_includes_only_downward():
    def allowed(source, header):
        below = LAYERS[: LAYERS.index(source.parts[1]) + 1]
        return header.parts[0] == "include" or header.parts[:2] in [("src", x) for x in below]

    assert [pair for pair in includes("src") if not allowed(*pair)] == []


def test_the_library_calls_only_downward():
    """netling.h declares functions of every folder, so the includes do not tell all."""
    listing = subprocess.check_output(["nm", "-Ag", PROGRAM.parent / "libinternals.a"], text=True)
    symbols = re.findall(r"src_([a-z]+)_[^:\s]*\.o:\w*\s+(\w) (\w+)$", listing, re.MULTILINE)
    homes = {name: folder for folder, kind, name in symbols if kind != "U"}
    assert homes["netling_fit"] == "fit"
    uses = {(folder, homes[name], name) for folder, _, name in symbols if name in homes}
    assert [use for use in uses if LAYERS.index(use[0]) < LAYERS.index(use[1])] == []


@pytest.mark.parametrize("folder", ["app/cli", "app/server", "examples"])
def test_a_front_end_sees_only_the_public_header(folder):
    allowed = ("include/", "app/cli/", f"{folder}/")
    assert [pair for pair in includes(folder) if not str(pair[1]).startswith(allowed)] == []
