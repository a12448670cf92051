/* The moments of a column over some rows, and which of its values are wild. */
#include "base/order.h"
#include "fit/fit.h"

#include <math.h>

static const Fences NO_FENCES = {-INFINITY, INFINITY};

static double cell(const Values *values, size_t row, bool logged, Fences fences) {
    double value = value_at(values, row);
    if (is_wild(fences, value))
        return NAN;
    return logged ? log(value) : value;
}

static inline Summary find_moments(const Values *values, Rows rows, bool logged, Fences fences) {
    Summary summary = {.least = INFINITY, .most = -INFINITY};
    const double share = 1 / (double)rows.count;
    for (size_t index = 0; index < rows.count; index++) {
        double value = cell(values, rows.items[index], logged, fences);
        if (isnan(value))
            continue;
        summary.count++;
        summary.mean += value * share;
        summary.least = value < summary.least ? value : summary.least;
        summary.most = value > summary.most ? value : summary.most;
    }
    summary.missing = rows.count - summary.count;
    if (!summary.count)
        return (Summary){.missing = rows.count};
    /* Deviations are taken over the half range, so that no units can overflow their powers. */
    double unit = summary.most / 2 - summary.least / 2;
    summary.mean = isnormal(unit) ? summary.mean / (share * (double)summary.count) : summary.least;
    double squares = 0;
    double cubes = 0;
    for (size_t index = 0; isnormal(unit) && index < rows.count; index++) {
        double value =
            (cell(values, rows.items[index], logged, fences) / 2 - summary.mean / 2) * (2 / unit);
        if (!isnan(value)) {
            squares += value * value;
            cubes += value * value * value;
        }
    }
    double variance = squares / (double)summary.count;
    summary.deviation = unit * sqrt(variance);
    summary.skewness = variance > 0 ? cubes / (double)summary.count / pow(variance, 1.5) : 0;
    return summary;
}

Summary summarize(const Values *values, Rows rows, bool logged) {
    return find_moments(values, rows, logged, NO_FENCES);
}

Summary summarize_within(const Values *values, Rows rows, Fences fences) {
    return find_moments(values, rows, false, fences);
}

size_t sort_sample(const Values *values, Rows rows, size_t present, size_t most, double *sample) {
    size_t count = 0;
    size_t wanted = size_min(present, most);
    for (size_t index = 0, credit = 0; index < rows.count; index++) {
        double value = value_at(values, rows.items[index]);
        if (!isnan(value) && (credit += wanted) >= present) {
            credit -= present;
            sample[count++] = value;
        }
    }
    if (!count)
        sample[count++] = 0;
    sort_doubles(sample, count);
    return count;
}

Fences find_fences(const double *sorted, size_t count) {
    enum { LEAST_VALUES = 10, VALUES_PER_WILD = 100, MOST_WILD = 8, SPANS = 10 };
    if (count < LEAST_VALUES)
        return NO_FENCES;
    const size_t tail = size_clamp(count / VALUES_PER_WILD, 1, MOST_WILD);
    const double low = sorted[tail];
    const double high = sorted[count - 1 - tail];
    const double reach = SPANS * (high - low);
    return reach > 0 ? (Fences){low - reach, high + reach} : NO_FENCES;
}
