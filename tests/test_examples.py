"""The examples of docs/by-hand.md and docs/maps.md learn what they say they do."""

import re
import shutil
import subprocess

import numpy as np
import pytest
import rasters
from conftest import PROGRAM, ROOT
from manual import Reader

pytestmark = pytest.mark.optimised


def lines_of(name, folder):
    program = PROGRAM.parent / "examples" / name
    result = subprocess.run(program, cwd=folder, check=True, text=True, stdout=subprocess.PIPE)
    return result.stdout.splitlines()


def numbers_in(line):
    return [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", line)]


def test_xor(tmp_path):
    outputs = [numbers_in(line)[-1] for line in lines_of("xor", tmp_path)[1:]]
    assert outputs == pytest.approx([0, 1, 1, 0], abs=0.1)


def test_the_saddle_has_its_slopes_and_serves_as_a_model(netling):
    x, y, *found = numbers_in(lines_of("saddle", netling.folder)[-1])
    assert found == pytest.approx([x * x - y * y, 2 * x, -2 * y], abs=0.05)
    netling.write("new.csv", {"y": [1, 1], "x": [-2, 9]})
    near, far = netling.rows("predict", "saddle.netling", "new.csv")
    assert float(near["height_pred"]) == pytest.approx(3, abs=0.02)
    assert far["outside"] == "1"
    assert "built by hand" in netling("show", "saddle.netling").stdout


def test_the_ripples(tmp_path):
    x, y, found, _ = numbers_in(lines_of("ripples", tmp_path)[-1])
    assert found == pytest.approx(np.sin(x) * np.sin(y) / (x * y), abs=0.01)


def test_the_elman_network_recites_its_word(tmp_path):
    assert lines_of("elman", tmp_path)[-1] == "mississippi."


def test_the_tutorial_on_maps(netling):
    lines_of("landscape", netling.folder)
    shutil.copy(netling.folder / "gauges.csv", netling.folder / "sites.csv")
    Reader(netling.folder).follow(ROOT / "docs" / "maps.md")
    assert netling.json("show", "carbon.netling")["blocked"]["r2"] > 0.85
    assert netling.json("show", "orchid.netling")["blocked"]["auc"] > 0.75
    heights = np.loadtxt(netling.folder / "dem.asc", skiprows=5)
    outside = rasters.read(netling.folder / "carbon.tif")["outside"]
    assert outside[heights > 750].mean() > 0.9
    assert outside[heights < 600].mean() < 0.1
