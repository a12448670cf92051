/* Kernels that work across the lines of a tile: dot products, transposition, the least. */
#include "kernel/set.h"

/* Lane i of the result is the sum of the lanes of sums[i]. */
INLINE Vector sum_each(Vector sums[LANES]) {
    EACH_RUN_SIZE(size) {
        UNROLLED for (size_t index = 0; index < size; index++) {
            trade_runs(&sums[index], &sums[index + size], size);
            sums[index] += sums[index + size];
        }
    }
    return sums[0];
}

INLINE Vector dot_lines(const float *lines, size_t count, const float *line, size_t stride) {
    Vector sums[LANES] = {0};
    for (size_t row = 0; row < stride; row += LANES) {
        Vector factor = line ? load(line + row) : splat(1);
        UNROLLED for (size_t index = 0; index < LANES; index++) {
            if (index < count)
                sums[index] = multiply_add(load(lines + index * stride + row), factor, sums[index]);
        }
    }
    return sum_each(sums);
}

void KERNEL(dots)(const float *lines, size_t count, const float *line, size_t stride, float *out,
                  size_t out_stride, bool add) {
    for (size_t first = 0; first < count; first += LANES) {
        size_t some = size_min(count - first, LANES);
        Vector sums = some == LANES ? dot_lines(lines + first * stride, LANES, line, stride)
                                    : dot_lines(lines + first * stride, some, line, stride);
        float *to = out + first * out_stride;
        if (out_stride == 1) {
            store_some(to, add ? sums + load_some(to, some) : sums, some);
            continue;
        }
        for (size_t index = 0; index < some; index++, to += out_stride)
            *to = add ? *to + sums[index] : sums[index];
    }
}

INLINE void transpose_lines(const float *source, size_t source_stride, const uint32_t *picks,
                            size_t count, size_t length, float *out, size_t out_stride) {
    for (size_t first = 0; first < length; first += LANES) {
        Vector square[LANES];
        UNROLLED for (size_t line = 0; line < LANES; line++) {
            square[line] = splat(0);
            if (line < count)
                square[line] = load(source + (picks ? picks[line] : line) * source_stride + first);
        }
        EACH_RUN_SIZE(size) {
            UNROLLED for (size_t line = 0; line < LANES; line++) {
                if (!(line & size))
                    trade_runs(&square[line], &square[line | size], size);
            }
        }
        UNROLLED for (size_t line = 0; line < LANES; line++) {
            if (first + line < length)
                store(out + (first + line) * out_stride, square[line]);
        }
    }
}

void KERNEL(transpose)(const float *source, size_t source_stride, const uint32_t *picks,
                       size_t count, size_t length, float *out, size_t out_stride) {
    for (size_t first = 0; first < count; first += LANES) {
        size_t some = count - first;
        if (picks)
            transpose_lines(source, source_stride, picks + first, some, length, out + first,
                            out_stride);
        else
            transpose_lines(source + first * source_stride, source_stride, NULL, some, length,
                            out + first, out_stride);
    }
}

void KERNEL(scale_lines)(const float *lines, size_t count, const float *line, size_t stride,
                         float *out) {
    for (size_t start = 0; start < count * stride; start += stride) {
        for (size_t row = 0; row < stride; row += LANES)
            store(out + start + row, load(lines + start + row) * load(line + row));
    }
}

enum { SIDE_BY_SIDE = 4 }; /* vectors, which hide the wait for each comparison */

INLINE void find_least(const float *tile, size_t count, size_t stride, size_t vectors,
                       float *values, float *lines) {
    Vector least[SIDE_BY_SIDE];
    Vector where[SIDE_BY_SIDE] = {0};
    Vector number = {0};
    UNROLLED for (size_t at = 0; at < vectors; at++) {
        least[at] = load(tile + at * LANES);
    }
    for (size_t line = 1; line < count; line++) {
        number += 1;
        UNROLLED for (size_t at = 0; at < vectors; at++) {
            Vector value = load(tile + line * stride + at * LANES);
            where[at] = choose(value < least[at], number, where[at]);
            least[at] = smaller(value, least[at]);
        }
    }
    UNROLLED for (size_t at = 0; at < vectors; at++) {
        store(values + at * LANES, least[at]);
        store(lines + at * LANES, where[at]);
    }
}

void KERNEL(least)(const float *tile, size_t count, size_t stride, float *values, float *lines) {
    const size_t wide = (size_t)SIDE_BY_SIDE * LANES;
    size_t row = 0;
    for (; row + wide <= stride; row += wide)
        find_least(tile + row, count, stride, SIDE_BY_SIDE, values + row, lines + row);
    for (; row < stride; row += LANES)
        find_least(tile + row, count, stride, 1, values + row, lines + row);
}
