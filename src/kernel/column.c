/* From a table's values to a network's inputs. The compiler vectorises the plain loops. */
#include "kernel/functions.h"
#include "kernel/set.h"

#include <math.h>

/* Far past anything in a standardised column, yet its square is still a finite float. */
static const float LARGEST_INPUT = 1e15F;

size_t KERNEL(read_column)(const double *doubles, const float *floats, size_t stride, size_t rows,
                           double *out) {
    if (doubles) {
        for (size_t row = 0; row < rows; row++)
            out[row] = doubles[row * stride];
    } else {
        for (size_t row = 0; row < rows; row++)
            out[row] = floats[row * stride];
    }
    size_t missing = 0;
    for (size_t row = 0; row < rows; row++)
        missing += out[row] != out[row];
    return missing;
}

void KERNEL(standardize)(const double *values, size_t stride, const Scaling *scaling, float *out) {
    const Scaling fixed = *scaling;
    for (size_t row = 0; row < stride; row++)
        out[row] = (float)((values[row] - fixed.centre) * fixed.scale);
    for (size_t row = 0; row < stride; row += LANES) {
        Vector value = load(out + row);
        Mask missing = ~(value <= INFINITY); /* only NaN fails this */
        value = clamp(choose(missing, splat(fixed.missing), value), -LARGEST_INPUT, LARGEST_INPUT);
        if (fixed.limit > 0) {
            Vector ratio = value * (1 / fixed.limit);
            value *= vector_inverse_root(multiply_add(ratio, ratio, splat(1)));
        }
        store(out + row, value);
    }
}

/* A binary search without branches, in which the rows go in step so that their loads overlap. */
void KERNEL(locate)(const float *values, size_t stride, const float *knots, size_t count,
                    float *out) {
    uint32_t gaps[TILE_ROWS] = {0};
    for (size_t left = count - 1; left > 1; left -= left / 2) {
        const uint32_t half = (uint32_t)left / 2;
        const float *ahead = knots + half;
        for (size_t row = 0; row < stride; row++)
            gaps[row] += ahead[gaps[row]] <= values[row] ? half : 0;
    }
    float starts[TILE_ROWS];
    float ends[TILE_ROWS];
    for (size_t row = 0; row < stride; row++) {
        starts[row] = knots[gaps[row]];
        ends[row] = knots[gaps[row] + 1];
        out[row] = (float)(int32_t)gaps[row];
    }
    for (size_t row = 0; row < stride; row += LANES) {
        Vector start = load(starts + row);
        store(out + row,
              load(out + row) +
                  clamp((load(values + row) - start) / (load(ends + row) - start), 0, 1));
    }
}
