"""The library's tables: over the caller's columns, or read from a file."""

from collections.abc import Iterable, Iterator, Mapping
from ctypes import byref, c_char_p
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np

from netling._columns import (
    Array,
    Categories,
    Column,
    Dates,
    column_of,
    factorize,
    is_number,
    length,
)
from netling._errors import DataError
from netling._library import CColumn, Handle, Path, c_path, c_text, call, lib, report
from netling._options import Options, watched
from netling._parameters import ReadingOptions

if TYPE_CHECKING:
    import pandas
    import polars


def label_text(label: Any) -> str:
    """A category as a file would hold it."""
    if isinstance(label, bytes):
        return label.decode(errors="surrogateescape")
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def as_moments(seconds: Array, with_day: bool = True) -> Array:
    durations = np.round(seconds * 1e6).astype("timedelta64[us]")
    return np.datetime64(0, "us") + durations if with_day else durations


class Table(Mapping[str, Array]):
    """Named columns, each given back as a NumPy array. `read_table` makes one from a file.

    Categories and text are strings or None; dates are datetime64, and times of day timedelta64.
    A table that is made from arrays of float32 or float64 uses them in place.
    """

    __module__ = "netling"

    def __init__(self, columns: Mapping[str, Any] | Iterable[tuple[str, Any]]) -> None:
        pairs = columns.items() if hasattr(columns, "items") else columns
        converted = [(str(name), column_of(values)) for name, values in pairs]
        if not converted:
            raise DataError("the table has no columns")
        self._own(call(lib.netling_table_new, length(converted[0][1])))
        for name, column in converted:
            if length(column) != self.rows:
                raise DataError(
                    f'"{name}" has {length(column)} rows, but "{converted[0][0]}" has {self.rows}'
                )
            self._add(name, column)

    def _own(self, address: int, notes: Iterable[str] = ()) -> Self:
        self._as_parameter_ = Handle(address, lib.netling_table_free)
        self._borrowed: list[Array] = []
        self.rows: int = lib.netling_table_rows(self)
        self.notes = list(notes)
        """What the reader had to say of the file."""
        self.categorical: list[str] = []
        """The columns of numbers that came marked as categories."""
        return self

    def _add(self, name: str, column: Column) -> None:
        if isinstance(column, Categories) and column.labels and all(map(is_number, column.labels)):
            self.categorical.append(name)
            column = column.as_numbers()
        if isinstance(column, Categories):
            values = np.ascontiguousarray(column.codes, np.intc)
            names = (c_char_p * len(column.labels))(*(c_text(label_text(x)) for x in column.labels))
            add, details = lib.netling_table_add_categories, [names, len(names)]
        elif isinstance(column, Dates):
            values = np.ascontiguousarray(column.seconds, np.float64)
            add, details = lib.netling_table_add_dates, [column.with_day]
        else:
            values, is_double = column, column.itemsize == 8
            add = lib.netling_table_add_doubles if is_double else lib.netling_table_add_floats
            details = [values.strides[0] // values.itemsize]
        self._borrowed.append(values)
        call(add, self, c_text(name), values.ctypes.data, *details)

    @cached_property
    def _places(self) -> dict[str, int]:
        places: dict[str, int] = {}
        found = CColumn()
        while lib.netling_table_column(self, len(places), byref(found), None):
            places[found.name.decode()] = len(places)
        return places

    def column(self, name: str) -> Column:
        """A copy of a column, with its categories and dates still coded as numbers."""
        found, values = CColumn(), np.empty(self.rows)
        lib.netling_table_column(self, self._places[name], byref(found), values.ctypes.data)
        if found.type == b"number":
            return values
        if found.type == b"date":
            return Dates(values, found.with_day)
        labels = [level.decode() for level in found.levels[: found.level_count]]
        return Categories(np.nan_to_num(values, nan=-1).astype(np.intc), labels)

    def _as_given(self, name: str) -> Column:
        """For another table: numbers that came marked as categories keep that mark."""
        column = self.column(name)
        is_marked = isinstance(column, np.ndarray) and name in self.categorical
        return Categories(*factorize(np.asarray(column))) if is_marked else column

    def __getitem__(self, name: str) -> Array:
        column = self.column(name)
        if isinstance(column, Categories):
            return np.array([*column.labels, None], object)[column.codes]
        return as_moments(*column) if isinstance(column, Dates) else column

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        """The number of columns, as for any mapping. `rows` has the other."""
        return len(self._places)

    def __repr__(self) -> str:
        return f"<netling.Table of {self.rows:,} rows: {', '.join(map(repr, self))}>"

    def __array__(self, *_: object, **__: object) -> Array:
        """Without this, NumPy and pandas would quietly take just the names."""
        raise TypeError("a netling.Table is not an array; use .to_pandas() or dict(table)")

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, ({name: self._as_given(name) for name in self},), {"notes": self.notes}

    def inspect(self, target: str | None = None) -> dict[str, Any]:
        """How the table was read, and each column's statistics, as `netling inspect --json`."""
        options = Options({"target": target, "categorical": self.categorical})
        return report(lib.netling_table_inspect, self, options)

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(dict(self))

    def to_polars(self) -> "polars.DataFrame":
        import polars

        columns = {
            name: values.tolist() if values.dtype == object else values
            for name, values in self.items()
        }
        return polars.DataFrame(columns, nan_to_null=True)


def read_table(path: Path, *, verbose: bool = False, **options: Unpack[ReadingOptions]) -> Table:
    """Reads a text file, a workbook, a layer or a database, as the command line does.

    The layout, the decimal mark and the codes for missing values are worked out from the file, and
    `notes` says what was found. The options overrule that, as in `sep=";"` or `na=[-999]`.
    A raster gives a random sample of its `cells`.
    """
    notes: list[str] = []
    with watched(options, verbose, notes) as given:
        read = (
            lib.netling_raster_cells
            if lib.netling_is_raster(c_path(path))
            else lib.netling_table_read
        )
        return Table.__new__(Table)._own(call(read, c_path(path), given), notes)
