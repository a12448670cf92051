/* Sorting numbers, and their quantiles. */
#include "base/order.h"

#include <stdlib.h>

static int compare_doubles(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_doubles(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
}

double quantile_of_sorted(const double *sorted, size_t count, double share) {
    double position = share * (double)(count - 1);
    size_t below = (size_t)position;
    if (below + 1 >= count || sorted[below] == sorted[below + 1])
        return sorted[below];
    double above = position - (double)below;
    return sorted[below] * (1 - above) + sorted[below + 1] * above;
}
