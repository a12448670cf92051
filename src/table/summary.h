/* Statistics of a table's columns and rows. */
#pragma once

#include "base/pool.h"
#include "table/roles.h"

enum { HISTOGRAM_BINS = 12 };

typedef struct {
    size_t present;
    Range range;
    double mean, sd;    /* NaN where too few values are present */
    double correlation; /* Pearson's, with the target; NaN unless both can be put in order */
    size_t histogram[HISTOGRAM_BINS];
    size_t *level_counts;
    ColumnWorth worth;
    bool gives_target_away;
} Summary;

typedef struct {
    const Table *table;
    size_t target; /* or NOT_FOUND */
    Summary *columns;
    size_t duplicates; /* rows that repeat an earlier one, apart from its ID */
    bool duplicates_estimated;
} TableSummary;

bool summarise(TableSummary *summary, const Table *table, size_t target, Pool *pool, Arena *arena,
               netling_error *error);
/* A step of summarise, once each column has its worth. */
void count_duplicates(TableSummary *all, Arena *arena);
