/* One call of a kernel, on random arrays whose every cell is watched.
 *
 * A trial makes its arrays, calls `remember`, says with `expect` what the kernel should write, and
 * calls the kernel. All other cells, and a margin around each array, must stay as they were. */
#pragma once

#include "base/arithmetic.h"
#include "kernel/kernel.h"

typedef void Trial(const Kernels *set);

/* False, with a comment in the TAP output, if the kernel did not do as expected. */
bool trial_passes(Trial *trial, const Kernels *set, uint64_t seed);

/* Both ends are included. */
size_t pick(size_t least, size_t most);
bool toss(void);
double uniform(double least, double most);
/* A tile's stride. */
size_t pick_stride(const Kernels *set);

/* Uniform within ±size. They last until the trial ends. */
float *floats(size_t count, double size);
double *doubles(size_t count, double size);

void remember(void);
/* The tolerance is relative for values past ±1. With ANY_VALUE, the kernel may write what it likes.
 */
void expect(const void *cell, double value, double tolerance);
#define ANY_VALUE INFINITY
/* For what a kernel returns. */
void require(bool holds, const char *what);

Trial try_product, try_funnel, try_dots, try_transpose, try_scale_lines, try_least;
Trial try_gram, try_cholesky, try_eliminate, try_substitute;
Trial try_activate, try_softmax, try_compare, try_look_up, try_look_back;
Trial try_sgd, try_adam, try_adam_curve, try_blend;
Trial try_read_column, try_standardize, try_standardize_tile, try_restore, try_bounds, try_locate;
