/* From a table's values to a network's inputs, and back. The compiler vectorises the plain loops.
 */
#include "kernel/functions.h"
#include "kernel/set.h"

#include <math.h>

enum { CACHE_LINE = 64 };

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

INLINE Mask is_nan(Vector value) {
    return ~(value <= INFINITY);
}

INLINE float centred(double value, Scaling scaling) {
    return (float)((value - scaling.centre) * scaling.scale);
}

INLINE void soften(float *values, size_t count, float limit) {
    for (size_t row = 0; limit > 0 && row < count; row += LANES) {
        Vector value = load(values + row);
        Vector ratio = value * (1 / limit);
        store(values + row, value * vector_inverse_root(multiply_add(ratio, ratio, splat(1))));
    }
}

void KERNEL(standardize)(const double *values, size_t stride, const Scaling *scaling, float *out) {
    const Scaling fixed = *scaling;
    for (size_t row = 0; row < stride; row++)
        out[row] = centred(values[row], fixed);
    for (size_t row = 0; row < stride; row += LANES) {
        Vector value = load(out + row);
        value = choose(is_nan(value), splat(fixed.missing), value);
        store(out + row, clamp(value, -LARGEST_INPUT, LARGEST_INPUT));
    }
    soften(out, stride, fixed.limit);
}

INLINE bool centre_tile(const double *doubles, const float *floats, size_t stride, Scaling scaling,
                        float *restrict out) {
    for (size_t row = 0; row < TILE_ROWS; row++)
        out[row] = centred(doubles ? doubles[row * stride] : floats[row * stride], scaling);
    /* A NaN or an infinity carries through a sum of sizes. */
    Vector sizes = {0};
    for (size_t row = 0; row < TILE_ROWS; row += LANES)
        sizes += (Vector)((Mask)load(out + row) & INT32_MAX);
    return all_at_most(sizes, LARGEST_INPUT);
}

/* Fetches a later tile while the network runs, which the CPU does not think of by itself. */
INLINE void look_ahead(const char *values, size_t step) {
    const size_t tile = TILE_ROWS * step;
    for (size_t at = 0; at < tile; at += size_max(step, CACHE_LINE))
        __builtin_prefetch(values + 2 * tile + at);
}

bool KERNEL(standardize_tile)(const double *doubles, const float *floats, size_t stride,
                              const Scaling *scaling, float *out) {
    if (doubles)
        look_ahead((const char *)doubles, stride * sizeof *doubles);
    else
        look_ahead((const char *)floats, stride * sizeof *floats);
    const bool ordinary = stride == 1 ? centre_tile(doubles, floats, 1, *scaling, out)
                                      : centre_tile(doubles, floats, stride, *scaling, out);
    soften(out, TILE_ROWS, scaling->limit);
    return ordinary;
}

void KERNEL(restore)(const float *line, size_t rows, const Restoring *restoring, double *out,
                     size_t out_stride) {
    const Restoring fixed = *restoring;
    for (size_t row = 0; row < rows; row++) {
        double value = fixed.centre + fixed.scale * line[row];
        value = value < fixed.least ? fixed.least : value;
        out[row * out_stride] = value > fixed.most ? fixed.most : value;
    }
}

INLINE Bounds join(Bounds a, Bounds b) {
    return (Bounds){b.least < a.least ? b.least : a.least, b.most > a.most ? b.most : a.most,
                    a.any_nan || b.any_nan};
}

Bounds KERNEL(bounds)(const float *values, size_t count) {
    Vector least = splat(INFINITY);
    Vector most = splat(-INFINITY);
    Mask missing = {0};
    size_t at = 0;
    /* A tile's own bounds come first, so that it need not wait for those of the one before. */
    for (; at + TILE_ROWS <= count; at += TILE_ROWS) {
        Vector low = splat(INFINITY);
        Vector high = splat(-INFINITY);
        UNROLLED for (size_t row = 0; row < TILE_ROWS; row += LANES) {
            Vector value = load(values + at + row);
            low = smaller(value, low);
            high = larger(value, high);
            missing |= is_nan(value);
        }
        least = smaller(low, least);
        most = larger(high, most);
    }
    Bounds bounds = {INFINITY, -INFINITY, false};
    for (size_t lane = 0; lane < LANES; lane++)
        bounds = join(bounds, (Bounds){least[lane], most[lane], missing[lane]});
    for (; at < count; at++)
        bounds = join(bounds, (Bounds){values[at], values[at], isnan(values[at])});
    return bounds;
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
