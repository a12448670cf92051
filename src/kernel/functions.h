/* Elementary functions on vectors, to about float32's precision. */
#pragma once

#include "kernel/vector.h"

/* Coefficients run from the highest power down. */
INLINE Vector polynomial(Vector x, const float *coefficients, size_t count) {
    Vector sum = splat(coefficients[0]);
    UNROLLED for (size_t index = 1; index < count; index++) sum =
        multiply_add(sum, x, splat(coefficients[index]));
    return sum;
}

/* The minimax rational function of degrees 7 and 8 on [-8, 8]; it errs by under 5e-7. */
INLINE Vector vector_tanh(Vector x) {
    static const float ABOVE[] = {1.14751402e-05F, 0.0029558102F, 0.129303571F, 1};
    static const float BELOW[] = {2.47324099e-07F, 0.000239315277F, 0.0238357956F, 0.462636113F, 1};
    x = clamp(x, -8, 8);
    Vector square = x * x;
    return x * polynomial(square, ABOVE, COUNT_OF(ABOVE)) /
           polynomial(square, BELOW, COUNT_OF(BELOW));
}

INLINE Vector vector_sigmoid(Vector x) {
    return multiply_add(vector_tanh(x * 0.5F), splat(0.5F), splat(0.5F));
}

/* exp(x) for x <= 0, as 2^n exp(r). It levels off at exp(-30), which keeps the products that
 * follow clear of subnormal numbers, which are slow. */
INLINE Vector vector_decay(Vector x) {
    static const float SERIES[] = {1 / 720.F, 1 / 120.F, 1 / 24.F, 1 / 6.F, 0.5F, 1, 1};
    const Vector rounder = splat(0x1.8p23F); /* adding it leaves the integer in the low bits */
    x = larger(splat(-30), x);
    Vector shifted = multiply_add(x, splat(1.44269504F), rounder);
    Vector rest = multiply_add(shifted - rounder, splat(-0.693147181F), x);
    Mask power = ((Mask)shifted - (Mask)rounder + 127) & 0xff;
    return polynomial(rest, SERIES, COUNT_OF(SERIES)) * (Vector)(power << 23);
}

/* For x >= 1: n log 2 + log m, with m near 1 and log m = 2 atanh((m - 1) / (m + 1)). */
INLINE Vector vector_log(Vector x) {
    static const float SERIES[] = {2 / 9.F, 2 / 7.F, 2 / 5.F, 2 / 3.F, 2};
    Mask power = (((Mask)x & INT32_MAX) - (Mask)splat(0.707106781F)) >> 23;
    Vector near_one = (Vector)(((Mask)x & INT32_MAX) - (power << 23));
    Vector ratio = (near_one - 1) / (near_one + 1);
    return multiply_add(__builtin_convertvector(power, Vector), splat(0.693147181F),
                        ratio * polynomial(ratio * ratio, SERIES, COUNT_OF(SERIES)));
}

/* 1 / sqrt(x) within 5e-6: a guess from halving the exponent, then two Newton steps. The CPU's own
 * estimate differs between makers, and a true root and division are several times slower. */
INLINE Vector vector_inverse_root(Vector x) {
    Vector root = (Vector)(0x5f375a86 - ((Mask)x >> 1));
    Vector half = x * -0.5F;
    root *= multiply_add(half * root, root, splat(1.5F));
    return root * multiply_add(half * root, root, splat(1.5F));
}
