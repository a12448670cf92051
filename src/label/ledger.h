/* A table file with its cells as they are spelled, which rows can be put into and taken out of. */
#pragma once

#include "base/options.h"
#include "table/block.h"

typedef struct {
    size_t first, count;
} Lines;

typedef struct {
    const char *path;
    const Table *table; /* its columns and origin; NULL if there is no file yet */
    size_t rows;
    Reader reader;
    Buffer cells; /* a string for each column of each row */
    Buffer lines; /* Lines for each row */
    Arena arena;
} Ledger;

/* Close it even if this fails. */
bool ledger_open(Ledger *ledger, const char *path, const netling_options *options,
                 netling_error *error);
void ledger_close(Ledger *ledger);

static inline const char *ledger_cell(const Ledger *ledger, size_t row, size_t column) {
    return BUFFER_ITEMS(&ledger->cells, const char *)[row * ledger->table->column_count + column];
}

static inline Place ledger_place(const Ledger *ledger, size_t row, size_t column) {
    return (Place){ledger->table->source, BUFFER_ITEMS(&ledger->lines, Lines)[row].first,
                   ledger->table->columns[column].spec.name};
}

/* Whether it is plain text in a file, so that a row can be added and no other byte changed. */
bool ledger_is_editable(const Ledger *ledger);
/* Puts `count` rows of cells after the last row, in the file's dialect. Both edits are on the disk
 * when they return, and happen whole or not at all. Neither changes the ledger in memory. */
bool ledger_append(const Ledger *ledger, const char *const *cells, size_t count,
                   netling_error *error);
bool ledger_remove(const Ledger *ledger, size_t row, netling_error *error);
/* A new CSV file, whose first row of cells is the names. */
bool ledger_create(const char *path, const char *const *cells, size_t width, size_t count,
                   netling_error *error);
