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
