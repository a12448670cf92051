/* How a file is laid out: its dialect, its columns, and where its rows start. */
#pragma once

#include "base/watch.h"
#include "table/cell.h"
#include "table/schema.h"
#include "table/source.h"

/* What the first rows show about a column. */
typedef struct {
    MarkEvidence marks;
    bool has_words;
} Glimpse;

typedef struct {
    Dialect dialect;
    Glimpse *glimpses;    /* for each column, in the table's arena */
    size_t promised_rows; /* by a FANN file's first line */
} Layout;

/* Names the table's columns, completes its origin, and leaves the source at the first row.
 * `guide` may be empty. */
bool find_layout(Source *source, const netling_options *options, const Schema *guide, Table *table,
                 Layout *layout, Watch *watch, netling_error *error);
