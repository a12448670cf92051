/* Plain twins of the kernels that turn a table's values into inputs. */
#include "trial.h"

#include <math.h>

void try_read_column(const Kernels *set) {
    const size_t rows = pick(1, 70), stride = pick(1, 4);
    const bool single = toss();
    double *wide = doubles(rows * stride, 1e9), *out = doubles(rows, 1);
    float *narrow = floats(rows * stride, 1e9);
    size_t missing = 0;
    for (size_t row = pick(0, 9); row < rows; row += pick(1, 9), missing++)
        wide[row * stride] = narrow[row * stride] = NAN;
    remember();
    for (size_t row = 0; row < rows; row++)
        expect(&out[row], single ? narrow[row * stride] : wide[row * stride], 0);
    size_t counted =
        set->read_column(single ? NULL : wide, single ? narrow : NULL, stride, rows, out);
    require(counted == missing, "it counts the missing values");
}

void try_standardize(const Kernels *set) {
    const size_t stride = pick_stride(set);
    /* A centre so far out that float32 would lose the values around it. */
    Scaling scaling = {.centre = 1e10, .scale = uniform(0.1, 3)};
    scaling.missing = (float)uniform(-1, 1);
    scaling.limit = toss() ? 3 : 0;
    double *values = doubles(stride, 5);
    float *out = floats(stride, 1);
    for (size_t row = 0; row < stride; row++)
        values[row] += scaling.centre;
    values[pick(0, stride - 1)] = NAN;
    values[pick(0, stride - 1)] = toss() ? 1e30 : -INFINITY;
    remember();
    for (size_t row = 0; row < stride; row++) {
        double value = (values[row] - scaling.centre) * scaling.scale;
        value = isnan(value) ? scaling.missing : fmin(fmax(value, -1e15), 1e15);
        if (scaling.limit > 0)
            value /= hypot(1, value / scaling.limit);
        expect(&out[row], value, 6e-6);
    }
    set->standardize(values, stride, &scaling, out);
}

/* The long way has a plain twin of its own, and the short way must give its very bits. */
void try_standardize_tile(const Kernels *set) {
    static const float ODD[] = {NAN, INFINITY, -1e30F};
    const size_t stride = toss() ? 1 : pick(2, 9);
    const bool single = toss(), has_odd = pick(0, 3) == 0;
    Scaling scaling = {.centre = uniform(-9, 9), .limit = toss() ? 3 : 0};
    scaling.scale = uniform(0.1, 3);
    double *wide = doubles(TILE_ROWS * stride, 20);
    float *narrow = floats(TILE_ROWS * stride, 20), *out = floats(TILE_ROWS, 1);
    const size_t odd = pick(0, TILE_ROWS - 1) * stride;
    if (has_odd)
        wide[odd] = narrow[odd] = ODD[pick(0, COUNT_OF(ODD) - 1)];
    double cells[TILE_ROWS];
    float wanted[TILE_ROWS];
    set->read_column(single ? NULL : wide, single ? narrow : NULL, stride, TILE_ROWS, cells);
    set->standardize(cells, TILE_ROWS, &scaling, wanted);
    remember();
    for (size_t row = 0; row < TILE_ROWS; row++)
        expect(&out[row], wanted[row], has_odd ? ANY_VALUE : 0);
    bool done =
        set->standardize_tile(single ? NULL : wide, single ? narrow : NULL, stride, &scaling, out);
    require(done != has_odd, "it declines just the tiles with an odd value");
}

void try_restore(const Kernels *set) {
    const size_t rows = pick(1, TILE_ROWS), stride = pick(1, 4);
    const Restoring restoring = {1e10, uniform(0.1, 3), 1e10 - 2, toss() ? 1e10 + 1 : INFINITY};
    const float *line = floats(rows, 3);
    double *out = doubles(rows * stride, 1);
    remember();
    for (size_t row = 0; row < rows; row++) {
        double value = restoring.centre + restoring.scale * line[row];
        expect(&out[row * stride], fmin(fmax(value, restoring.least), restoring.most), 0);
    }
    set->restore(line, rows, &restoring, out, stride);
}

void try_bounds(const Kernels *set) {
    const size_t count = pick(0, 150), gaps = count && toss() ? pick(1, count) : 0;
    float *values = floats(count, 9), least = INFINITY, most = -INFINITY;
    for (size_t gap = 0; gap < gaps; gap++)
        values[pick(0, count - 1)] = NAN;
    for (size_t at = 0; at < count; at++) {
        least = fminf(least, values[at]);
        most = fmaxf(most, values[at]);
    }
    remember();
    const Bounds bounds = set->bounds(values, count);
    require(bounds.least == least && bounds.most == most, "it finds both ends");
    require(bounds.any_nan == (gaps > 0), "it notices NaN");
}

static double place_among(const float *knots, size_t count, double value) {
    size_t above = 0;
    while (above < count && knots[above] < value)
        above++;
    if (above == 0 || above == count)
        return above ? (double)count - 1 : 0;
    return (double)above - (knots[above] - value) / (knots[above] - knots[above - 1]);
}

void try_locate(const Kernels *set) {
    const size_t stride = pick_stride(set), count = pick(2, 40);
    float *values = floats(stride, 4), *knots = floats(count, 3), *out = floats(stride, 1);
    for (size_t knot = 1; knot < count; knot++)
        knots[knot] = knots[knot - 1] + (float)uniform(0.01, 0.6);
    values[0] = knots[pick(0, count - 1)];
    remember();
    for (size_t row = 0; row < stride; row++)
        expect(&out[row], place_among(knots, count, values[row]), 1e-6);
    set->locate(values, stride, knots, count, out);
}
