"""Real tables, saved again in every form, give the figures and predictions of the clean files."""

import csv
from dataclasses import dataclass

import forms
import numpy as np
import pytest
from conftest import Netling
from samples import TINY_NETWORK

TABLES = {"penguins": "classification/penguins.csv", "concrete": "regression/concrete.csv"}
FIGURES = ("type", "missing", "min", "max", "mean", "sd", "correlation", "histogram", "commonest")


@dataclass
class Reading:
    rows: int
    figures: list
    predictions: list


def added_cells(output, count):
    separator = max(",;\t|", key=output.partition("\n")[0].count)
    rows = csv.reader(output.splitlines()[1:], delimiter=separator)
    return [[cell.replace(",", ".") for cell in row[-count:]] for row in rows]


class Clean:
    """A clean table, its model, and what the program makes of them."""

    def __init__(self, path, netling):
        self.rows = forms.load(path)
        self.model = netling.folder / "clean.netling"
        netling("fit", path, "-o", self.model, *TINY_NETWORK)
        self.added = len(netling.rows("predict", self.model, path)[0]) - len(self.rows[0])
        self.reading = self.read(netling, path, self.model)

    def read(self, netling, path, model, *options, **settings):
        report = netling.json("inspect", path, *options, **settings)
        columns = [column for column in report["columns"] if column["name"] != "row"]
        output = netling("predict", model, path, *options, **settings).stdout
        figures = [[column.get(figure) for figure in FIGURES] for column in columns]
        return Reading(report["rows"], figures, added_cells(output, self.added))

    def check(self, netling, path, *options, renamed=False, **settings):
        """The file must serve both the clean model and one that is fitted to the file itself."""
        netling("fit", path, "-o", "own.netling", *TINY_NETWORK, *options, **settings)
        for model in ["own.netling"] if renamed else ["own.netling", self.model]:
            assert self.read(netling, path, model, *options, **settings) == self.reading


@pytest.fixture(
    scope="module", params=["penguins", pytest.param("concrete", marks=pytest.mark.optimised)]
)
def clean(request, real_data, tmp_path_factory):
    return Clean(real_data(TABLES[request.param]), Netling(tmp_path_factory.mktemp("clean")))


def test_the_clean_figures_agree_with_numpy(clean):
    assert clean.reading.rows == len(clean.reading.predictions) == len(clean.rows) - 1
    columns = zip(*clean.rows[1:], strict=True)
    for figures, cells in zip(clean.reading.figures, columns, strict=True):
        assert figures[1] == cells.count("")
        if figures[0] == "number":
            x = np.array([float(cell) for cell in cells if cell])
            assert figures[2:6] == pytest.approx([x.min(), x.max(), x.mean(), x.std(ddof=1)])


@pytest.mark.parametrize("name", forms.TEXT_FORMS)
def test_text(netling, clean, name):
    clean.check(netling, netling.write(name, forms.TEXT_FORMS[name](clean.rows)))


@pytest.mark.parametrize("name", forms.GDAL_FORMS)
def test_workbooks_and_layers(netling, clean, name):
    forms.GDAL_FORMS[name](netling.folder / name, forms.typed(clean.rows))
    clean.check(netling, name)


def test_a_shapefile_cuts_names_short(netling, clean):
    forms.save_by_gdal(netling.folder / "shapes.dbf", forms.typed(clean.rows))
    clean.check(netling, "shapes.dbf", renamed=True)


@pytest.mark.parametrize("encoding", ["utf-16", "windows-1252"])
def test_an_encoding_by_name(netling, clean, encoding):
    netling.write("t.txt", forms.text(forms.with_units(clean.rows), "\t").encode(encoding))
    assert "--encoding" in netling.error("inspect", "t.txt")
    clean.check(netling, "t.txt", "--encoding", encoding)


def test_standard_input(netling, clean):
    clean.check(netling, "-", input=forms.text(clean.rows))


def test_no_header(netling, clean):
    clean.check(netling, netling.write("t.csv", forms.text(clean.rows[1:])), renamed=True)


def test_repeated_and_blank_names(netling, clean):
    names = ["same", "same", "", *clean.rows[0][3:]]
    clean.check(netling, netling.write("t.csv", forms.text([names, *clean.rows[1:]])), renamed=True)


def test_names_and_categories_in_capitals(netling, clean):
    netling.write("t.csv", forms.text(clean.rows).upper())
    assert clean.read(netling, "t.csv", clean.model).predictions == clean.reading.predictions


@pytest.mark.parametrize("clean", ["concrete"], indirect=True)
def test_fann(netling, clean):
    pairs = "".join(f"{' '.join(row[:-1])}\n{row[-1]}\n" for row in clean.rows[1:])
    clean.check(netling, netling.write("t.train", f"1030 8 1\n{pairs}"), renamed=True)


def test_a_database_server(netling, clean, server):
    server.load("resaved", forms.typed(clean.rows))
    clean.check(netling, server.address(), "--sheet", "resaved")
