/* What a cell's text means in a column whose spelling is settled. */
#pragma once

#include "table/numeral.h"
#include "table/table.h"

static inline bool is_code(const ColumnSpec *spec, double value) {
    for (size_t i = 0; i < spec->code_count; i++)
        if (value == spec->codes[i])
            return true;
    return false;
}

void blank_codes(const ColumnSpec *spec, double *cells, size_t rows);

/* A number, date or level; NaN if missing. Categories need a spec from a schema. Fails only for a
 * text that the column cannot hold, which fail_cell then explains. */
bool cell_read(const ColumnSpec *spec, Text text, Arena *scratch, double *value);
bool fail_cell(const ColumnSpec *spec, Text text, Place place, netling_error *error);

/* What cells show about the decimal mark. */
typedef struct {
    size_t points, commas;           /* 1.5 and 1,234.5; 1,5 and 1.234,5 */
    size_t open_points, open_commas; /* 1.234; 1,234 */
    size_t hundreds;                 /* 891, as a column with grouped thousands would have it */
} MarkEvidence;

void evidence_add(MarkEvidence *evidence, Text text, Numeral numeral);

typedef struct {
    MarkEvidence file;
    char option, separator;  /* 0 if there is none */
    const ColumnSpec *known; /* how the model's table had it; or NULL */
    bool looks_grouped;      /* the column's first rows mix 891 with 1.234 */
} MarkHints;

/* A column's own cells decide; then the option, the other columns, the model and custom. Returns
 * 0 if none of them does. */
char choose_mark(MarkEvidence column, const MarkHints *hints);
