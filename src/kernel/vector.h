/* One vector type at the target's native width. Only this file knows the instruction sets. */
#pragma once

#include "base/arithmetic.h"
#include "kernel/kernel.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

#define FOUR_LANES(f, s, i) f(s, (i)), f(s, (i) + 1), f(s, (i) + 2), f(s, (i) + 3)
#define EIGHT_LANES(f, s, i) FOUR_LANES(f, s, i), FOUR_LANES(f, s, (i) + 4)

/* BLOCK_VECTORS is the width of the block of sums that a product keeps in registers. */
#if defined(ISA_avx512)
#include <immintrin.h>
#define LANES 16
#define EACH_LANE(f, s) EIGHT_LANES(f, s, 0), EIGHT_LANES(f, s, 8)
#define BLOCK_VECTORS 4
#define X86(name) _mm512_##name
#elif defined(ISA_avx2)
#include <immintrin.h>
#define LANES 8
#define EACH_LANE(f, s) EIGHT_LANES(f, s, 0)
#define BLOCK_VECTORS 2
#define X86(name) _mm256_##name
#elif defined(ISA_neon)
#include <arm_neon.h>
#define LANES 4
#define EACH_LANE(f, s) FOUR_LANES(f, s, 0)
#define BLOCK_VECTORS 4
#else
#define LANES 4
#define EACH_LANE(f, s) FOUR_LANES(f, s, 0)
#define BLOCK_VECTORS 2
#endif

enum { WIDE_LANES = LANES / 2 };
typedef float Vector __attribute__((vector_size(4 * LANES)));
typedef int32_t Mask __attribute__((vector_size(4 * LANES)));
typedef double Wide __attribute__((vector_size(4 * LANES)));

/* Half the lanes, a quarter, and so on down to 1; counted so that the compiler can unroll it. */
#define EACH_RUN_SIZE(size)                                                                        \
    UNROLLED for (size_t halvings = 1, (size) = LANES / 2;                                         \
                  halvings <= (size_t)__builtin_ctz(LANES); (size) = LANES >> ++halvings)

#define SAME(value, lane) (value)
#define LANE_NUMBER(unused, lane) (lane)

INLINE Vector splat(float value) {
    return (Vector){EACH_LANE(SAME, value)};
}

INLINE Vector load(const float *from) {
    Vector vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

INLINE void store(float *to, Vector vector) {
    memcpy(to, &vector, sizeof vector);
}

INLINE Wide load_wide(const double *from) {
    Wide wide;
    memcpy(&wide, from, sizeof wide);
    return wide;
}

INLINE void store_wide(double *to, Wide wide) {
    memcpy(to, &wide, sizeof wide);
}

/* The first `count` lanes, or all if there are fewer; memory past them is not touched. */
INLINE Vector load_some(const float *from, size_t count) {
    if (count >= LANES)
        return load(from);
#if defined(ISA_avx512)
    return _mm512_maskz_loadu_ps((__mmask16)((1U << count) - 1), from);
#else
    Vector vector = {0};
    for (size_t lane = 0; lane < count; lane++)
        vector[lane] = from[lane];
    return vector;
#endif
}

INLINE void store_some(float *to, Vector vector, size_t count) {
    if (count >= LANES) {
        store(to, vector);
        return;
    }
#if defined(ISA_avx512)
    _mm512_mask_storeu_ps(to, (__mmask16)((1U << count) - 1), vector);
#else
    for (size_t lane = 0; lane < count; lane++)
        to[lane] = vector[lane];
#endif
}

INLINE Vector choose(Mask mask, Vector yes, Vector no) {
    return (Vector)((mask & (Mask)yes) | (~mask & (Mask)no));
}

/* a * b + c. If either argument of `smaller` or `larger` is NaN, the result is `b`. */
#if defined(X86)
#define multiply_add X86(fmadd_ps)
#define multiply_add_wide X86(fmadd_pd)
#define splat_wide X86(set1_pd)
#define smaller X86(min_ps)
#define larger X86(max_ps)
#else
#if defined(ISA_neon)
#define multiply_add(a, b, c) vfmaq_f32(c, a, b)
#define multiply_add_wide(a, b, c) vfmaq_f64(c, a, b)
#else
#define multiply_add(a, b, c) ((a) * (b) + (c))
#define multiply_add_wide multiply_add
#endif
INLINE Wide splat_wide(double value) {
    return (Wide){value, value};
}
INLINE Vector smaller(Vector a, Vector b) {
    return choose(a < b, a, b);
}
INLINE Vector larger(Vector a, Vector b) {
    return choose(a > b, a, b);
}
#endif

INLINE Vector clamp(Vector value, float least, float most) {
    return smaller(splat(most), larger(splat(least), value));
}

/* False if a lane is NaN. */
INLINE bool all_at_most(Vector vector, float limit) {
#if defined(ISA_avx512)
    return !_mm512_cmp_ps_mask(vector, splat(limit), _CMP_NLE_UQ);
#else
    const Mask within = vector <= limit;
    int32_t all = -1;
    for (size_t lane = 0; lane < LANES; lane++)
        all &= within[lane];
    return all;
#endif
}

/* Trades the odd runs of `size` lanes in `a` for the even runs in `b`. Doing so at each size, on
 * vectors that far apart, transposes a square. */
#define EVEN_RUNS(size, lane) ((lane) & (size) ? LANES + (lane) - (size) : (lane))
#define ODD_RUNS(size, lane) ((lane) & (size) ? LANES + (lane) : (lane) + (size))
#define TRADE_RUNS_OF(size)                                                                        \
    case size:                                                                                     \
        *a = __builtin_shufflevector(old, *b, EACH_LANE(EVEN_RUNS, size));                         \
        *b = __builtin_shufflevector(old, *b, EACH_LANE(ODD_RUNS, size));                          \
        break

INLINE void trade_runs(Vector *a, Vector *b, size_t size) {
    Vector old = *a;
    switch (size) {
#if LANES > 8
        TRADE_RUNS_OF(8);
#endif
#if LANES > 4
        TRADE_RUNS_OF(4);
#endif
        TRADE_RUNS_OF(2);
    default:
        TRADE_RUNS_OF(1);
    }
}

INLINE double sum_of_lanes(Vector vector) {
    EACH_RUN_SIZE(size) {
        Vector other = vector;
        trade_runs(&vector, &other, size);
        vector += other;
    }
    return vector[0];
}
