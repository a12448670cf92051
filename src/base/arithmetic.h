/* Small sums on sizes. */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline size_t size_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t size_max(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t size_clamp(size_t value, size_t least, size_t most) {
    return size_min(size_max(value, least), most);
}

static inline size_t divide_up(size_t value, size_t divisor) {
    return (value + divisor - 1) / divisor;
}

static inline size_t round_up(size_t value, size_t multiple) {
    return divide_up(value, multiple) * multiple;
}

typedef struct {
    size_t first, count;
} Span;

/* One of `parts` near-equal pieces of `total`, cut at multiples of `grain`. */
static inline Span span_part(size_t total, size_t parts, size_t part, size_t grain) {
    size_t grains = divide_up(total, grain);
    size_t first = size_min(grains * part / parts * grain, total);
    size_t end = size_min(grains * (part + 1) / parts * grain, total);
    return (Span){first, end - first};
}
