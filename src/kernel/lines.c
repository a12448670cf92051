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

void KERNEL(least)(const float *tile, size_t count, size_t stride, float *values, float *lines) {
    for (size_t row = 0; row < stride; row += LANES) {
        Vector least = load(tile + row);
        Vector where = {0};
        for (size_t line = 1; line < count; line++) {
            Vector value = load(tile + line * stride + row);
            where = choose(value < least, splat((float)line), where);
            least = smaller(value, least);
        }
        store(values + row, least);
        store(lines + row, where);
    }
}
