"""The commands of the manual run, and its links lead somewhere."""

import re
import shutil
import sqlite3
import subprocess
from contextlib import closing

import fann
import numpy as np
import pytest
import rasters
from conftest import PROGRAM, ROOT, Netling
from manual import NOT_RUN, Reader, commands_of
from samples import QUICK, TINY_NETWORK

pytestmark = pytest.mark.optimised

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# tests/test_examples.py follows the page on maps, and checks the maps too. The commands for
# developers are those that run these tests.
TO_FOLLOW = [
    page
    for page in PAGES
    if page.stem not in ("maps", "developing") and not all(map(NOT_RUN.match, commands_of(page)))
]


def write_plots(netling, random):
    for name, rows in {
        "plots": 120,
        "new-plots": 6,
        "next-year": 30,
        "fields": 40,
        "harvest": 40,
    }.items():
        made = subprocess.check_output([PROGRAM.parent / "examples/field_plots", str(rows), "1"])
        table = np.genfromtxt(made.decode().splitlines(), None, delimiter=",", encoding="utf-8")
        columns = {column[0]: column[1:] for column in table.T}
        extra = {x: random.integers(1, 9, rows) for x in ("farm", "block", "area", "protein")}
        netling.write(f"{name}.csv", {**extra, **columns})
    inputs = "soil,nitrogen,rain,temperature,ph,slope"  # as in the demo
    netling("fit", "plots.csv", "--inputs", inputs, *QUICK, "-o", "yield.netling")
    with closing(sqlite3.connect(netling.folder / "lab.sqlite")) as database:
        database.execute("CREATE TABLE plots AS VALUES (1, 2.5), (2, 3.5)")


def write_curves(netling, random):
    a, b = random.uniform(-1, 1, (2, 100))
    netling.write("calibration.csv", {"signal": a, "dose": np.exp(a)})
    np.savetxt(netling.folder / "data.csv", np.c_[a, b, a * b], delimiter=",")
    netling.write("disc.csv", {"a": a, "b": b, "side": np.where(a**2 + b**2 < 0.5, "in", "out")})
    netling.write("runs.csv", {"a": a, "b": b, "y": a * b})
    netling.write("simulate", "#!/bin/sh\nawk -F, 'NR > 1 { print $1 * $2 }'").chmod(0o755)
    pairs = "".join(f"{x} {y}\n{x * y}\n" for x, y in zip(a, b, strict=True))
    for name in ("robot.train", "robot.test"):
        netling.write(name, f"100 2 1\n{pairs}")
    fann.lib.fann_save(fann.create("standard", [2, 3, 1]), bytes(netling.folder / "robot.net"))


def write_rivers(netling, random):
    netling.write("reaches.csv", {"temperature": [14, 18], "depth": [80, 25]})
    days = np.datetime64("1988-09-01") + np.arange(124)
    flow = [*random.uniform(10, 50, 121), None, None, None]
    netling.write("fulda.csv", {"date": days, "rain": random.uniform(0, 9, 124), "q": flow})
    layers = {name: random.random((8, 8)) for name in ("dist", "soil")}
    (netling.folder / "layers").mkdir()
    for name, cells in layers.items():
        shutil.copy(rasters.write(netling.folder / f"{name}.tif", cells), netling.folder / "layers")
    x, y = (axis.ravel()[:40] for axis in rasters.centres((8, 8)))
    netling.write("cores.csv", {"x": x, "y": y, "zinc": sum(layers.values()).ravel()[:40]})
    sampled = ("--rasters", "dist.tif,soil.tif")
    netling("fit", "cores.csv", *sampled, *TINY_NETWORK, "-o", "zinc.netling")
    netling.write("flood.json", '{"scenarios": {"now": {}, "flood": {"dist": {"scale": 0.5}}}}')


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """What the pages take their reader to have."""
    netling = Netling(tmp_path_factory.mktemp("manual"))
    for write in (write_plots, write_curves, write_rivers):
        write(netling, np.random.default_rng(0))
    return netling.folder


@pytest.mark.parametrize("page", TO_FOLLOW, ids=lambda page: page.stem)
def test_the_commands_run(page, files, tmp_path):
    folder = shutil.copytree(files, tmp_path / "build" / "demo")
    for place in (tmp_path, folder):
        (place / "examples").symlink_to(ROOT / "examples")
    Reader(folder).follow(page)


def test_the_examples_in_help_have_valid_options(netling):
    examples = re.findall(r"^  netling (.*)", netling("--reference").stdout, re.MULTILINE)
    assert examples
    for example in examples:
        netling(*example.split(), "--help")


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_leads_somewhere():
    def leads(page, name, anchor):
        target = page.parent / name if name else page
        return target.exists() and (not anchor or anchor in anchors_of(target))

    links = [
        (page, *link)
        for page in PAGES
        for link in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page))
    ]
    assert [(page.name, *link) for page, *link in links if not leads(page, *link)] == []


def test_the_readme_lists_every_page():
    listed = re.findall(r"\]\(docs/([^)#]*)", PAGES[0].read_text().split("## Manual")[1])
    assert set(listed) == {page.name for page in PAGES[1:]}
