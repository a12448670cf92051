/* Normal equations: building AᵀA in float32 panels, and factoring it in double. */
#include "kernel/set.h"

#include <math.h>

/* Adds lines [0, lines) of one strip times columns [0, columns) of another to the Gram matrix. */
static void add_block(const float *left, size_t lines, const float *right, size_t columns,
                      size_t depth, double *gram, size_t gram_stride) {
    _Alignas(64) float block[STRIP_WIDTH][STRIP_WIDTH];
    columns = round_up(columns, LANES);
    KERNEL(product)
    (&(Product){.m = lines,
                .n = columns,
                .k = depth,
                .a = left,
                .a_i = 1,
                .a_p = STRIP_WIDTH,
                .b = right,
                .b_p = STRIP_WIDTH,
                .c = block[0],
                .c_i = STRIP_WIDTH});
    for (size_t line = 0; line < lines; line++, gram += gram_stride) {
        for (size_t first = 0; first < columns; first += LANES) {
            for (size_t lane = 0; lane < LANES; lane++)
                gram[first + lane] += block[line][first + lane];
        }
    }
}

void KERNEL(gram)(const float *panel, size_t strip_size, size_t depth, size_t columns, size_t strip,
                  double *gram, size_t gram_stride) {
    const float *own = panel + strip * strip_size;
    size_t width = size_min(columns - strip * STRIP_WIDTH, STRIP_WIDTH);
    gram += strip * STRIP_WIDTH;
    for (size_t above = 0; above < strip; above++, gram += STRIP_WIDTH * gram_stride)
        add_block(panel + above * strip_size, STRIP_WIDTH, own, width, depth, gram, gram_stride);
    /* The block on the diagonal goes in stairs, which skips most of its lower half. */
    for (size_t stair = 0; stair < width; stair += MOST_LANES)
        add_block(own + stair, size_min(width - stair, MOST_LANES), own + stair, width - stair,
                  depth, gram + stair * gram_stride + stair, gram_stride);
}

enum { PIVOT_LINES = 4, PIVOT_COLUMNS = 2 * WIDE_LANES };

/* Subtracts the finished lines [from, to) from `lines` lines that start at `first`. */
INLINE void subtract_lines(double *matrix, size_t stride, size_t end, size_t first, size_t lines,
                           size_t from, size_t to) {
    for (size_t column = first - first % PIVOT_COLUMNS; column < end; column += PIVOT_COLUMNS) {
        Wide sums[PIVOT_LINES][2] = {0};
        for (const double *done = matrix + from * stride; done < matrix + to * stride;
             done += stride) {
            UNROLLED for (size_t at = 0; at < 2 * lines; at++) {
                sums[at / 2][at % 2] = multiply_add_wide(
                    splat_wide(done[first + at / 2]),
                    load_wide(done + column + at % 2 * WIDE_LANES), sums[at / 2][at % 2]);
            }
        }
        UNROLLED for (size_t at = 0; at < 2 * lines; at++) {
            double *cells = matrix + (first + at / 2) * stride + column + at % 2 * WIDE_LANES;
            store_wide(cells, load_wide(cells) - sums[at / 2][at % 2]);
        }
    }
}

void KERNEL(eliminate)(double *matrix, size_t done, size_t first, size_t count, size_t columns,
                       size_t stride) {
    size_t line = first;
    for (; line + PIVOT_LINES <= first + count; line += PIVOT_LINES)
        subtract_lines(matrix, stride, columns, line, PIVOT_LINES, 0, done);
    for (; line < first + count; line++)
        subtract_lines(matrix, stride, columns, line, 1, 0, done);
}

bool KERNEL(cholesky)(double *matrix, size_t size, size_t extra, size_t stride) {
    size_t end = size + extra;
    size_t blocked = size - size % PIVOT_LINES;
    for (size_t line = 0; line < size; line++) {
        size_t block = line < blocked ? line - line % PIVOT_LINES : 0;
        if (line == block && line < blocked)
            subtract_lines(matrix, stride, end, line, PIVOT_LINES, 0, line);
        subtract_lines(matrix, stride, end, line, 1, block, line);

        double *cells = matrix + line * stride;
        if (!(cells[line] > 0))
            return false;
        double scale = 1 / sqrt(cells[line]);
        for (size_t column = line; column < end; column++)
            cells[column] *= scale;
    }
    return true;
}

void KERNEL(substitute)(const double *factor, size_t size, size_t stride, double *vector) {
    for (size_t line = 0; line < size; line++) {
        const double *cells = factor + line * stride;
        double known = vector[line] /= cells[line];
        for (size_t column = line + 1; column < size; column++)
            vector[column] -= known * cells[column];
    }
    for (size_t line = size; line-- > 0;) {
        const double *cells = factor + line * stride;
        Wide sums = {0};
        size_t column = size;
        for (; column >= line + 1 + WIDE_LANES; column -= WIDE_LANES)
            sums = multiply_add_wide(load_wide(cells + column - WIDE_LANES),
                                     load_wide(vector + column - WIDE_LANES), sums);
        double rest = vector[line];
        for (size_t lane = 0; lane < WIDE_LANES; lane++)
            rest -= sums[lane];
        while (--column > line)
            rest -= cells[column] * vector[column];
        vector[line] = rest / cells[line];
    }
}
