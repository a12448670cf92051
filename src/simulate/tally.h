/* The distribution of any number of values, in fixed memory. */
#pragma once

#include "base/arena.h"
#include "table/range.h"

typedef struct {
    const double *thresholds;
    size_t threshold_count;
    size_t *above; /* how many values exceed each threshold */
    size_t count;
    double centre, sum, squares; /* of the values less the centre */

    /* The first values wait here, and then place the bins. */
    double *waiting;
    bool is_placed;
    double per_unit;
    struct Bin *bins;
} Tally;

void tally_make(Tally *tally, const double *thresholds, size_t threshold_count, Arena *arena);
/* Passes over what is not finite. The result depends on the values' order, not on their batches. */
void tally_add(Tally *tally, const double *values, size_t count);
/* Call it after the last value, and before what follows. */
void tally_finish(Tally *tally);

double tally_mean(const Tally *tally);
double tally_deviation(const Tally *tally);
/* Exact at 0 and 1, and for a value alone in its bin; else off by far less than the Monte Carlo
 * error. */
double tally_quantile(const Tally *tally, double level);
/* How many values lie below a limit, as nearly. */
size_t tally_below(const Tally *tally, double limit);
