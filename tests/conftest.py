"""Fixtures for tests that run the netling program."""

import csv
import io
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import samples
import servers

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("NETLING", ROOT / "build" / "netling")).resolve()
DATA = Path(os.environ.get("NETLING_DATA", ROOT.parent / "shared" / "data"))


class Netling:
    """The program under test, run in a folder of its own."""

    def __init__(self, folder):
        self.folder = folder

    def command(self, *arguments):
        return [str(PROGRAM), *map(str, arguments)]

    def __call__(self, *arguments, status=0, **settings):
        """Run it and check its exit status. `settings` go to subprocess.run."""
        settings = {"stdout": subprocess.PIPE, "encoding": "utf-8", "timeout": 600, **settings}
        if "input" not in settings:
            settings.setdefault("stdin", subprocess.DEVNULL)
        result = subprocess.run(
            self.command(*arguments),
            cwd=self.folder,
            stderr=subprocess.PIPE,
            check=False,
            **settings,
        )
        assert result.returncode == status, result.stderr
        return result

    def json(self, *arguments, **settings):
        """The report that --json prints."""
        return json.loads(self(*arguments, "--json", **settings).stdout)

    def rows(self, *arguments, **settings):
        """The CSV on standard output, as one dict for each row."""
        return list(csv.DictReader(io.StringIO(self(*arguments, **settings).stdout)))

    def fit(self, table, *options):
        """Fit a dict of columns, kept as train.csv, into model.netling, and give the report."""
        self.write("train.csv", table)
        return self.json("fit", "train.csv", "-o", "model.netling", *options)

    def predict(self, table, *options):
        """The rows that model.netling gives for a table, kept as new.csv."""
        self.write("new.csv", table)
        return self.rows("predict", "model.netling", "new.csv", *options)

    def start(self, *arguments, **settings):
        """Run it in the background. `settings` go to subprocess.Popen."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(self.command(*arguments), cwd=self.folder, **{**pipes, **settings})

    def weights(self, name):
        """The first network's weights, from the safetensors layout of a model file."""
        content = (self.folder / name).read_bytes()
        data = 8 + int.from_bytes(content[:8], "little")
        start, end = json.loads(content[8:data])["member.0"]["data_offsets"]
        return np.frombuffer(content[data + start : data + end], "<f4")

    def files(self):
        """The names in the folder, hidden ones too."""
        return {path.name for path in self.folder.iterdir()}

    def error(self, *arguments, status=1, **settings):
        """What a run that must fail says."""
        return self(*arguments, status=status, **settings).stderr

    def write(self, name, content):
        """Make a file from bytes, text or a dict of columns, where None is an empty cell."""
        if isinstance(content, dict):
            text = io.StringIO()
            rows = zip(*content.values(), strict=True)
            csv.writer(text, lineterminator="\n").writerows([content, *rows])
            content = text.getvalue()
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path


@pytest.fixture
def netling(tmp_path):
    return Netling(tmp_path)


@pytest.fixture(scope="session")
def fitted_files(tmp_path_factory):
    program = Netling(tmp_path_factory.mktemp("fitted"))
    program.fit(samples.plots(), "--effort", "quick")
    return program.folder


@pytest.fixture
def fitted(netling, fitted_files):
    """The program, in a folder with samples.plots() as train.csv and its model.netling."""
    shutil.copytree(fitted_files, netling.folder, dirs_exist_ok=True)
    return netling


@pytest.fixture(scope="session")
def real_data():
    """Give the path of a real table, such as "regression/concrete.csv", or skip the test."""

    def find(name):
        if not (DATA / name).exists():
            pytest.skip(f"no {name} in {DATA}; NETLING_DATA names the folder of real tables")
        return DATA / name

    return find


@pytest.fixture(scope="session")
def german_locale(tmp_path_factory):
    """An environment whose decimal mark is a comma."""
    folder = tmp_path_factory.mktemp("locales")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de_DE"], check=True)
    return {**os.environ, "LOCPATH": str(folder), "LC_ALL": "de_DE"}


@pytest.fixture(scope="session", params=["PostgreSQL", "MariaDB"])
def server(request):
    with servers.running(getattr(servers, request.param)) as started:
        yield started
