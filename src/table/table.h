/* A table in memory: named columns of numbers, categories or dates. */
#pragma once

#include "base/arena.h"

typedef enum {
    COLUMN_NUMBER,
    COLUMN_CATEGORY, /* values index `levels` */
    COLUMN_DATE,     /* values are seconds since 1970-01-01 00:00, on the clock as written */
    COLUMN_TEXT,     /* like a category, but nearly every value differs: IDs and free text */
} ColumnType;

/* The value of a category that the schema does not list. */
enum { UNKNOWN_LEVEL = -1 };

/* Row r of either array is at r * stride. Missing is NaN, in every type. */
typedef struct {
    const double *doubles;
    const float *floats; /* used when `doubles` is NULL */
    size_t stride;
} Values;

static inline double value_at(const Values *values, size_t row) {
    size_t index = row * values->stride;
    return values->doubles ? values->doubles[index] : values->floats[index];
}

/* What a column is, and how its cells were read. */
typedef struct {
    const char *name;
    ColumnType type;
    const char **levels; /* sorted, so that the order of the rows does not matter */
    size_t level_count;
} ColumnSpec;

typedef struct {
    ColumnSpec spec;
    Values values;
} Column;

struct netling_table {
    Arena arena;
    const char *source; /* the file, for messages; NULL for arrays */
    size_t rows, column_count;
    Column *columns;
};
typedef netling_table Table;

const char *column_type_name(ColumnType type);

/* The place of a cell in its file or array, for an error. */
Place table_place(const Table *table, size_t row, size_t column);

/* A column by name or by number from 1. The error names the nearest name present. */
bool table_find(const Table *table, const char *name, size_t *column, netling_error *error);
/* The same for a list with commas, each column once. `columns` has room for all of the table's. */
bool table_find_list(const Table *table, const char *list, size_t *columns, size_t *count,
                     netling_error *error);

/* A column of any type as categories, allocated in `arena`. Numbers become levels in rising order,
 * named by their shortest text. */
bool column_as_category(const Column *column, size_t rows, Arena *arena, Column *category,
                        netling_error *error);
