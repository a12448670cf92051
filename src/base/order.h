/* Sorting numbers, and their quantiles. */
#pragma once

#include <stddef.h>

/* No value may be NaN. */
void sort_doubles(double *values, size_t count);
/* Interpolates between the two nearest of at least one sorted value. */
double quantile_of_sorted(const double *sorted, size_t count, double share);
