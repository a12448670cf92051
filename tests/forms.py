"""A table, as rows of text under a row of names, saved in the ways that people keep tables."""

import csv
import gzip
import io
import re
import sqlite3
import subprocess
from contextlib import closing

import openpyxl
import xlwt

NUMBER = re.compile(r"-?\d+(\.\d+)?")


def load(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))


def text(rows, separator=",", end="\n", **settings):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, lineterminator=end, **settings).writerows(rows)
    return buffer.getvalue()


def typed(rows):
    return [[float(c) if NUMBER.fullmatch(c) else c or None for c in row] for row in rows]


def respelled(rows, spell):
    return [[spell(cell) if NUMBER.fullmatch(cell) else cell for cell in row] for row in rows]


def marked(rows, decimal, thousands=""):
    marks = str.maketrans({".": decimal, ",": thousands})
    return respelled(rows, lambda cell: f"{float(cell):,}".removesuffix(".0").translate(marks))


def filled(rows, word):
    return [[cell or word for cell in row] for row in rows]


def coded(rows, code):
    numeric = [any(map(NUMBER.fullmatch, column)) for column in zip(*rows, strict=True)]
    return [[c or (code if n else "") for c, n in zip(row, numeric, strict=True)] for row in rows]


def aligned(rows):
    return "".join("".join(f"{cell:>22}" for cell in row) + "\n" for row in filled(rows, "NA"))


def with_units(rows):
    return [rows[0], ["kg/m³" if NUMBER.fullmatch(cell) else "" for cell in rows[1]], *rows[1:]]


def with_row_names(rows):
    return [[number or "", *row] for number, row in enumerate(rows)]


def as_r_writes(rows):
    cells = [[f'"{c}"' if c and not NUMBER.fullmatch(c) else c or "NA" for c in r] for r in rows]
    lines = [cells[0], *([f'"{n}"', *row] for n, row in enumerate(cells[1:], 1))]
    return "".join(" ".join(line) + "\n" for line in lines)


def with_empty_margins(rows):
    empty = [[""] * (len(rows[0]) + 2)]
    wide = [[*row, "", ""] for row in rows]
    return wide[:9] + empty + [[]] + wide[9:] + empty * 3


def padded(rows, *notes):
    return [[note] + [""] * (len(rows[0]) - 1) for note in notes]


# Each gives the file's content, and has the file's name as its key.
TEXT_FORMS = {
    "semicolons.csv": lambda rows: text(rows, ";"),
    "tabs.txt": lambda rows: text(rows, "\t"),
    "bars.txt": lambda rows: text(rows, "|"),
    "spaces.dat": aligned,
    "spaces-round-cells.csv": lambda rows: text([[f" {cell} " for cell in row] for row in rows]),
    "all-quoted.csv": lambda rows: text(rows, quoting=csv.QUOTE_ALL),
    "decimal-commas.csv": lambda rows: text(marked(rows, ","), ";"),
    "quoted-decimal-commas.csv": lambda rows: text(marked(rows, ",")),
    "english-thousands.csv": lambda rows: text(marked(rows, ".", ",")),
    "german-thousands.csv": lambda rows: text(marked(rows, ",", "."), ";"),
    "french-thousands.csv": lambda rows: text(marked(rows, ",", "\u202f"), ";"),
    "swiss-thousands.csv": lambda rows: text(marked(rows, ".", "'"), ";"),
    "exponents.csv": lambda rows: text(respelled(rows, lambda cell: f"{float(cell):.18e}")),
    "windows.csv": lambda rows: "\ufeff" + text(rows, end="\r\n"),
    "old-mac.csv": lambda rows: text(rows, end="\r"),
    "dos.csv": lambda rows: text(rows, end="\r\n") + "\x1a",
    "no-last-line-end.csv": lambda rows: text(rows).rstrip("\n"),
    "separator-line.csv": lambda rows: "sep=;\n" + text(rows, ";"),
    "titles.csv": lambda rows: "Survey of 2020, part 2\nBy the lab\n\n" + text(rows),
    "padded-titles.csv": lambda rows: text(padded(rows, "Survey of 2020", "") + rows),
    "comments.csv": lambda rows: "# a, b\n# c\n" + text(rows[:5]) + "# d, e\n" + text(rows[5:]),
    "names-in-a-comment.csv": lambda rows: "# " + text(rows),
    "units.csv": lambda rows: text(with_units(rows)),
    "footnotes.csv": lambda rows: text(rows + padded(rows, "", "Source: the lab", "Unchecked")),
    "empty-margins.csv": lambda rows: text(with_empty_margins(rows)),
    "row-names.csv": lambda rows: text(with_row_names(rows)),
    "write-table.txt": as_r_writes,
    "na.csv": lambda rows: text(filled(rows, "NA")),
    "nan.csv": lambda rows: text(filled(rows, "NaN")),
    "question-marks.csv": lambda rows: text(filled(rows, "?")),
    "excel-na.csv": lambda rows: text(filled(rows, "#N/A")),
    "minus-9999.csv": lambda rows: text(coded(rows, "-9999")),
    "minus-200.csv": lambda rows: text(coded(rows, "-200")),
    "packed.csv.gz": lambda rows: gzip.compress(text(rows).encode()),
}


def save_xlsx(path, rows, **other_sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, cells in {**other_sheets, "data": rows}.items():
        sheet = book.create_sheet(name)
        for row in cells:
            sheet.append(row)
    book.save(path)


def save_xls(path, rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell)
    book.save(path)


def save_sqlite(path, rows):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE data ({','.join(rows[0])})")
        database.executemany(f"INSERT INTO data VALUES ({','.join('?' * len(rows[0]))})", rows[1:])


def save_by_gdal(path, rows, *options):
    source = path.with_name("data.csv")
    source.write_text(text(rows))
    guess_types = ["-oo", "AUTODETECT_TYPE=YES", "-oo", "EMPTY_STRING_AS_NULL=YES"]
    subprocess.run(["ogr2ogr", *guess_types, *options, path, source], check=True)


# Each writes typed rows to a path.
GDAL_FORMS = {
    "book.xlsx": save_xlsx,
    "titled.xlsx": lambda path, rows: save_xlsx(path, [["Survey"], [], *rows], notes=[["Read me"]]),
    "book.xls": save_xls,
    "book.ods": save_by_gdal,
    "layers.gpkg": save_by_gdal,
    "base.sqlite": save_sqlite,
}
