/* Sorting numbers, and their quantiles. */
#include "base/order.h"

#include "base/random.h"

#include <math.h>

enum { SHORT_RUN = 12 };

/* Moves the values below `limit` to the front, without a branch, and counts them. */
static size_t partition(double *values, size_t count, double limit) {
    size_t below = 0;
    for (size_t index = 0; index < count; index++) {
        double value = values[index];
        values[index] = values[below];
        values[below] = value;
        below += value < limit;
    }
    return below;
}

static void insertion_sort(double *values, size_t count) {
    for (size_t next = 1; next < count; next++) {
        double value = values[next];
        size_t place = next;
        for (; place > 0 && values[place - 1] > value; place--)
            values[place] = values[place - 1];
        values[place] = value;
    }
}

/* Quicksort. With qsort, which is six times slower, sorting led the profile of a small fit. */
void sort_doubles(double *values, size_t count) {
    Random random = {count};
    while (count > SHORT_RUN) {
        double pivot = values[random_bits(&random) % count];
        size_t below = partition(values, count, pivot);
        if (below)
            sort_doubles(values, below);
        else if (pivot == INFINITY)
            return;
        else /* the least value may repeat, and all its copies are now done with */
            below = partition(values, count, nextafter(pivot, INFINITY));
        values += below;
        count -= below;
    }
    insertion_sort(values, count);
}

double quantile_of_sorted(const double *sorted, size_t count, double share) {
    double position = share * (double)(count - 1);
    size_t below = (size_t)position;
    if (below + 1 >= count || sorted[below] == sorted[below + 1])
        return sorted[below];
    double above = position - (double)below;
    return sorted[below] * (1 - above) + sorted[below + 1] * above;
}
