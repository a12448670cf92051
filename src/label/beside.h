/* The CSV files that are kept beside a table. */
#pragma once

#include "base/options.h"
#include "table/table.h"

typedef enum {
    BESIDE_LABELS, /* for a table that is not editable */
    BESIDE_PASSED, /* cases that were skipped, or are not real */
} Beside;

const char *beside_path(const char *path, Beside kind, Arena *arena);
/* How those are read. */
netling_options beside_options(void);
/* NULL if there is none that can be read. */
Table *read_beside(const char *path, Beside kind);
