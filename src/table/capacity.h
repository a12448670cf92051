/* The limits on a table. They lie far above real use, and docs/tables.md states them. */
#pragma once

enum {
    MOST_COLUMNS = 100000,
    MOST_CATEGORIES = 10000, /* in a column that a model uses */
    MOST_CODES = 100,        /* numbers that stand for missing values in one column */
    MOST_CELL_BYTES = 1 << 20,
    MOST_ROW_BYTES = 64 << 20,
};
