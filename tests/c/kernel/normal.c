/* Plain twins of the kernels that build and solve normal equations. */
#include "trial.h"

#include <math.h>

void try_gram(const Kernels *set) {
    const size_t columns = pick(1, 150), depth = pick(1, 20);
    const size_t strips = divide_up(columns, STRIP_WIDTH), strip = pick(0, strips - 1);
    const size_t strip_size = (depth + pick(0, 2)) * STRIP_WIDTH;
    const size_t stride = round_up(columns, MOST_LANES);
    const float *panel = floats(strips * strip_size, 1);
    double *gram = doubles(columns * stride, 1);
    remember();
    for (size_t j = strip * STRIP_WIDTH; j < size_min(stride, (strip + 1) * STRIP_WIDTH); j++) {
        for (size_t i = 0; i < size_min(round_up(j + 1, MOST_LANES), columns); i++) {
            const float *left = panel + i / STRIP_WIDTH * strip_size + i % STRIP_WIDTH;
            const float *right = panel + strip * strip_size + j % STRIP_WIDTH;
            double sum = gram[i * stride + j];
            for (size_t line = 0; line < depth; line++)
                sum += (double)left[line * STRIP_WIDTH] * right[line * STRIP_WIDTH];
            expect(&gram[i * stride + j], sum, i <= j && j < columns ? 5e-6 : ANY_VALUE);
        }
    }
    set->gram(panel, strip_size, depth, columns, strip, gram, stride);
}

/* Mostly small, but at times many vectors wide. */
static size_t pick_size(void) {
    return pick(0, 7) ? pick(1, 30) : pick(60, 140);
}

/* Its upper triangle is a well-conditioned U. */
static double *random_factor(size_t size, size_t stride) {
    double *factor = doubles(size * stride, 1 / sqrt((double)size));
    for (size_t line = 0; line < size; line++)
        factor[line * stride + line] = uniform(1, 2);
    return factor;
}

/* A cell on or above the diagonal of Uᵀ[U X]. */
static double squared_cell(const double *factor, size_t stride, size_t i, size_t j) {
    double sum = 0;
    for (size_t line = 0; line <= i; line++)
        sum += factor[line * stride + i] * factor[line * stride + j];
    return sum;
}

void try_cholesky(const Kernels *set) {
    const size_t size = pick_size(), extra = toss() ? pick(1, 20) : 0, end = size + extra;
    const size_t stride = round_up(end, MOST_LANES) + MOST_LANES * pick(0, 1);
    const bool definite = pick(0, 3);
    const double *factor = random_factor(size, stride);
    double *matrix = doubles(size * stride, 1);
    for (size_t i = 0; i < size; i++) {
        for (size_t j = i; j < end; j++)
            matrix[i * stride + j] = squared_cell(factor, stride, i, j);
    }
    if (!definite)
        matrix[pick(0, size - 1) * (stride + 1)] = toss() ? -0.01 : NAN;
    remember();
    for (size_t i = 0; i < size; i++) {
        for (size_t j = i - i % MOST_LANES; j < round_up(end, MOST_LANES); j++)
            expect(&matrix[i * stride + j], factor[i * stride + j],
                   definite && i <= j && j < end ? 1e-12 : ANY_VALUE);
    }
    require(set->cholesky(matrix, size, extra, stride) == definite,
            "it tells whether the matrix is positive definite");
}

void try_eliminate(const Kernels *set) {
    const size_t done = pick(1, 32), count = pick(1, 20);
    const size_t first = round_up(done, MOST_LANES) + MOST_LANES * pick(0, 1);
    const size_t columns = first + count + pick(0, 40), stride = round_up(columns, MOST_LANES);
    double *matrix = doubles((first + count) * stride, 1);
    remember();
    for (size_t i = first; i < first + count; i++) {
        for (size_t j = i - i % MOST_LANES; j < stride; j++) {
            double rest = matrix[i * stride + j];
            for (size_t line = 0; line < done; line++)
                rest -= matrix[line * stride + i] * matrix[line * stride + j];
            expect(&matrix[i * stride + j], rest, i <= j && j < columns ? 1e-12 : ANY_VALUE);
        }
    }
    set->eliminate(matrix, done, first, count, columns, stride);
}

void try_substitute(const Kernels *set) {
    const size_t size = pick_size(), stride = round_up(size, MOST_LANES);
    const double *factor = random_factor(size, stride);
    const double *answer = doubles(size, 1);
    double *vector = doubles(size, 0);
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j < size; j++)
            vector[i] += squared_cell(factor, stride, size_min(i, j), size_max(i, j)) * answer[j];
    }
    remember();
    for (size_t i = 0; i < size; i++)
        expect(&vector[i], answer[i], 1e-12);
    set->substitute(factor, size, stride, vector);
}
