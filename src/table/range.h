/* The least and the most of some values, leaving out NaN. */
#pragma once

#include <math.h>
#include <stddef.h>

typedef struct {
    double least, most; /* infinite, and the wrong way round, when there are no values */
} Range;

static inline Range range_empty(void) {
    return (Range){INFINITY, -INFINITY};
}

static inline Range range_join(Range a, Range b) {
    return (Range){b.least < a.least ? b.least : a.least, b.most > a.most ? b.most : a.most};
}

static inline Range range_add(Range range, double value) {
    return range_join(range, (Range){value, value});
}

/* Two running ranges, so that a comparison need not wait for the one before. */
static inline Range range_of(const double *values, size_t count) {
    Range front = range_empty();
    Range back = range_empty();
    for (size_t i = 0; i < (count + 1) / 2; i++) {
        front = range_add(front, values[i]);
        back = range_add(back, values[count - 1 - i]);
    }
    return range_join(front, back);
}
