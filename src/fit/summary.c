/* The moments of a column over some rows. */
#include "fit/fit.h"

#include <math.h>

static double cell(const Values *values, size_t row, bool logged) {
    double value = value_at(values, row);
    return logged ? log(value) : value;
}

Summary summarize(const Values *values, Rows rows, bool logged) {
    Summary summary = {.least = INFINITY, .most = -INFINITY};
    const double share = 1 / (double)rows.count;
    for (size_t index = 0; index < rows.count; index++) {
        double value = cell(values, rows.items[index], logged);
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
            (cell(values, rows.items[index], logged) / 2 - summary.mean / 2) * (2 / unit);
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
