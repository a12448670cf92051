/* Plain twins of the kernels that multiply, turn and search tiles. */
#include "../plain.h"
#include "trial.h"

#include <math.h>

static const double SUM_ERROR = 5e-6;

static double product_cell(const Product *product, size_t i, size_t j) {
    const size_t at = i * product->c_i + j;
    double sum = (product->bias ? product->bias[i] : 0.0) + (product->add ? product->c[at] : 0);
    for (size_t p = 0; p < product->k; p++)
        sum += (double)product->a[i * product->a_i + p * product->a_p] *
               product->b[p * product->b_p + j];
    switch (product->finish) {
    case FINISH_RELU:
        return fmax(sum, 0);
    case FINISH_GATE:
        return product->factor[at] > 0 ? sum : 0;
    case FINISH_TIMES:
        return sum * product->factor[at];
    default:
        return sum;
    }
}

void try_product(const Kernels *set) {
    const size_t m = pick(1, 21), n = toss() ? pick_stride(set) : pick(1, 150), k = pick(1, 33);
    const bool transposed = toss();
    Product product = {.m = m,
                       .n = n,
                       .k = k,
                       .a_i = transposed ? 1 : k,
                       .a_p = transposed ? m : 1,
                       .b_p = round_up(n, set->lanes)};
    product.c_i = n + pick(0, 3);
    product.a = floats(m * k, 1);
    product.b = floats(k * product.b_p, 1);
    product.c = floats(m * product.c_i, 1);
    product.bias = toss() ? floats(m, 1) : NULL;
    product.add = toss();
    product.finish = (Finish)pick(FINISH_PLAIN, FINISH_TIMES);
    product.factor = floats(m * product.c_i, 1);
    remember();
    for (size_t i = 0; i < m; i++) {
        for (size_t j = 0; j < n; j++)
            expect(&product.c[i * product.c_i + j], product_cell(&product, i, j), SUM_ERROR);
    }
    set->product(&product);
}

void try_funnel(const Kernels *set) {
    const size_t m = pick(1, 21), k = pick(1, 12);
    Product product = {
        .m = m, .n = TILE_ROWS, .k = k, .a_i = k, .a_p = 1, .b_p = TILE_ROWS, .c_i = TILE_ROWS};
    product.a = floats(m * k, 1);
    product.b = floats(k * TILE_ROWS, 1);
    product.c = floats(m * TILE_ROWS, 1);
    product.bias = toss() ? floats(m, 1) : NULL;
    product.add = toss();
    Funnel funnel = {.activation = (Activation)pick(0, ACTIVATION_COUNT - 1)};
    funnel.weights = floats(m, 0.5);
    funnel.bias = (float)uniform(-1, 1);
    funnel.out = floats(TILE_ROWS, 1);
    remember();
    for (size_t j = 0; j < TILE_ROWS; j++) {
        double sum = funnel.bias;
        for (size_t i = 0; i < m; i++)
            sum += funnel.weights[i] *
                   plain_activation(funnel.activation, product_cell(&product, i, j));
        expect(&funnel.out[j], sum, 2 * SUM_ERROR);
    }
    set->funnel(&product, &funnel);
}

void try_dots(const Kernels *set) {
    const size_t count = pick(1, 40), stride = pick_stride(set), out_stride = pick(1, 3);
    const float *lines = floats(count * stride, 1);
    const float *line = toss() ? floats(stride, 1) : NULL;
    float *out = floats(count * out_stride, 1);
    const bool add = toss();
    remember();
    for (size_t index = 0; index < count; index++) {
        double sum = add ? out[index * out_stride] : 0;
        for (size_t row = 0; row < stride; row++)
            sum += lines[index * stride + row] * (line ? line[row] : 1.0);
        expect(&out[index * out_stride], sum, SUM_ERROR);
    }
    set->dots(lines, count, line, stride, out, out_stride, add);
}

void try_transpose(const Kernels *set) {
    enum { LINES = 70 };
    const size_t count = pick(1, LINES), length = pick(1, 40), source_stride = length + pick(0, 3);
    const size_t padded = round_up(count, set->lanes), out_stride = padded + pick(0, 3);
    const float *source = floats(LINES * source_stride, 1);
    float *out = floats(length * out_stride, 1);
    const bool picked = toss();
    uint32_t picks[LINES];
    for (size_t i = 0; i < count; i++)
        picks[i] = (uint32_t)(picked ? pick(0, LINES - 1) : i);
    remember();
    for (size_t j = 0; j < length; j++) {
        for (size_t i = 0; i < padded; i++)
            expect(&out[j * out_stride + i], i < count ? source[picks[i] * source_stride + j] : 0,
                   0);
    }
    set->transpose(source, source_stride, picked ? picks : NULL, count, length, out, out_stride);
}

void try_scale_lines(const Kernels *set) {
    const size_t count = pick(1, 9), stride = pick_stride(set);
    float *lines = floats(count * stride, 2);
    const float *line = floats(stride, 2);
    float *out = toss() ? lines : floats(count * stride, 1);
    remember();
    for (size_t at = 0; at < count * stride; at++)
        expect(&out[at], (double)lines[at] * line[at % stride], 1e-7);
    set->scale_lines(lines, count, line, stride, out);
}

void try_least(const Kernels *set) {
    const size_t count = pick(1, 20), stride = pick_stride(set);
    float *tile = floats(count * stride, 9);
    float *values = floats(stride, 1), *lines = floats(stride, 1);
    for (size_t at = 0; at < count * stride; at++)
        tile[at] = roundf(tile[at]); /* for ties, which go to the first */
    remember();
    for (size_t row = 0; row < stride; row++) {
        size_t least = 0;
        for (size_t line = 1; line < count; line++)
            least = tile[line * stride + row] < tile[least * stride + row] ? line : least;
        expect(&values[row], tile[least * stride + row], 0);
        expect(&lines[row], (double)least, 0);
    }
    set->least(tile, count, stride, values, lines);
}
