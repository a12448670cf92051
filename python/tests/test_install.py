"""The wheel, made from the sdist, and pip's build from git, each where there is only NumPy."""

import io
import os
import sys
import sysconfig
import zipfile
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, plots, python, run

PACKAGES = Path(sysconfig.get_path("purelib"))
QUICK = "-Csetup-args=-Doptimization=0"
SCRIPT = """
import importlib.util, sys, netling, netling.conx
assert netling.__file__.startswith(sys.prefix) and not importlib.util.find_spec("sklearn")
table = netling.read_table("plots.csv")
print(*netling.Regressor(hidden=6).fit(table, "y").predict(table))
"""


def from_the_sdist():
    python("-m", "build", "--no-isolation", QUICK, "--outdir", "dist", ROOT)
    (wheel,) = Path("dist").glob("netling-*-py3-none-linux_*.whl")
    assert any(name.endswith("/py.typed") for name in zipfile.ZipFile(wheel).namelist())
    return [wheel]


def from_git():
    return ["--no-build-isolation", QUICK, "-Csetup-args=-Dfigures=disabled", f"git+file://{ROOT}"]


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="both are built from the last commit")
@pytest.mark.parametrize("source", [from_the_sdist, from_git])
def test_an_installation_fits_and_predicts(source, tmp_path):
    home = tmp_path / "home"
    python("-m", "venv", "--without-pip", home)
    (home / PACKAGES.relative_to(sys.prefix) / "numpy").symlink_to(PACKAGES / "numpy")
    pip = ["-m", "pip", "--python", home / "bin" / "python", "install", "--no-index", "--no-deps"]
    python(*pip, *source(), env={**os.environ, "PYTHONPATH": str(PACKAGES)})

    X, y = plots()
    X.assign(y=y).to_csv("plots.csv", index=False)
    clean = {"env": {"PATH": str(home / "bin")}}
    from_python = np.array(run("python", "-c", SCRIPT, **clean).split(), float)
    run("netling", "fit", "plots.csv", "--hidden", 6, "-o", "model.netling", **clean)
    run("netling", "predict", "model.netling", "plots.csv", "-o", "out.xlsx", **clean)
    printed = run("netling", "predict", "model.netling", "plots.csv", **clean)
    assert np.genfromtxt(io.StringIO(printed), delimiter=",", names=True)[
        "y_pred"
    ] == pytest.approx(from_python, rel=1e-6)
    assert np.std(from_python - y) < 0.15
    workbook = 'import netling; print(netling.read_table("out.xlsx").rows)'
    assert run("python", "-c", workbook, **clean) == "300\n"
