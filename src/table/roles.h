/* What each column is good for. `inspect` and `fit` share these judgements. */
#pragma once

#include "table/table.h"

typedef enum {
    COLUMN_USEFUL,
    COLUMN_EMPTY,
    COLUMN_CONSTANT,
    COLUMN_IDENTIFIER, /* free text, or a row counter that stands beside other inputs */
} ColumnWorth;

ColumnWorth column_worth(const Table *table, size_t column);

/* The last column, or `y` in a table of just `y` and `x`. Refuses one that looks like an ID. */
bool table_guess_target(const Table *table, size_t *column, netling_error *error);
/* The same, but all the outputs of a FANN file. `columns` has room for all of the table's. */
bool table_guess_targets(const Table *table, size_t *columns, size_t *count, netling_error *error);
