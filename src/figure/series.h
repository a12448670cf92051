/* Numbers for a figure as JSON: no more digits than a picture needs, and counts in bins. */
#pragma once

#include "base/json.h"
#include "table/table.h"

/* To about a millionth of the range. NaN becomes null. */
json_t *json_rounded(double value, Range range);
/* The same for each value, by their own range. */
json_t *json_series(const double *values, size_t count);
json_t *json_counts(const size_t *counts, size_t count);
/* As json_finish, but rounded numbers come out short. */
char *json_finish_figures(json_t *figures, netling_error *error);

enum { MOST_BINS = 40 };

typedef struct {
    double start, width;
    size_t count;
    size_t rows[MOST_BINS];
    size_t beyond; /* values outside every bin */
} Bins;

/* Bins of a round width that cover the range: at most `most`, and for whole numbers none between
 * them. */
Bins bins_over(Range range, size_t most, bool whole);
void bins_add(Bins *bins, double value);
json_t *bins_json(const Bins *bins);
