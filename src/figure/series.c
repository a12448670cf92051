/* Numbers for a figure as JSON. */
#include "figure/series.h"

#include "base/arithmetic.h"

enum { DIGITS = 6, EXACT_DIGITS = 15 };

json_t *json_rounded(double value, Range range) {
    const double scale = pow(10, DIGITS - ceil(log10(range.most - range.least)));
    const double rounded = round(value * scale) / scale;
    if (rounded == floor(rounded) && fabs(rounded) < 0x1p53)
        return json_integer((json_int_t)rounded);
    return json_measure(isfinite(rounded) ? rounded : value);
}

json_t *json_series(const double *values, size_t count) {
    const Range range = range_of(values, count);
    json_t *series = json_array();
    for (size_t index = 0; index < count; index++)
        json_push(&series, json_rounded(values[index], range));
    return series;
}

json_t *json_counts(const size_t *counts, size_t count) {
    json_t *series = json_array();
    for (size_t index = 0; index < count; index++)
        json_push(&series, json_integer((json_int_t)counts[index]));
    return series;
}

char *json_finish_figures(json_t *figures, netling_error *error) {
    char *text =
        figures ? json_dumps(figures, JSON_COMPACT | JSON_REAL_PRECISION(EXACT_DIGITS)) : NULL;
    json_decref(figures);
    if (!text)
        fail_memory(error);
    return text;
}

/* 1, 2 or 5 times a power of ten, and no less than `least`. */
static double round_width(double least) {
    const double power = pow(10, floor(log10(least)));
    const double times = least / power;
    return power * (times <= 1 ? 1 : times <= 2 ? 2 : times <= 5 ? 5 : 10);
}

Bins bins_over(Range range, size_t most, bool whole) {
    most = size_clamp(most, 3, MOST_BINS);
    double width = round_width((range.most - range.least) / (double)(most - 2));
    if (!isnormal(width) || (whole && width < 1))
        width = 1;
    const double start = floor(range.least / width) * width - (whole && width == 1 ? 0.5 : 0);
    const double count = floor((range.most - start) / width) + 1;
    return (Bins){start, width, .count = count >= 1 ? (size_t)fmin(count, (double)most) : 0};
}

void bins_add(Bins *bins, double value) {
    /* 0.3 belongs to the bin that starts there, however it was rounded. */
    const double place = (value - bins->start) / bins->width + 1e-9;
    if (place >= 0 && place < (double)bins->count)
        bins->rows[(size_t)place]++;
    else if (!isnan(value))
        bins->beyond++;
}

json_t *bins_json(const Bins *bins) {
    return json_pack("{so so so sI}", "start", json_measure(bins->start), "width",
                     json_measure(bins->width), "rows", json_counts(bins->rows, bins->count),
                     "beyond", (json_int_t)bins->beyond);
}
