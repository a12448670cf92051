/* Whitening the dense features for training. It is folded into the first layer afterwards, so a
 * finished model knows nothing of it. */
#pragma once

#include "solve/objective.h"

/* whitened = matrix * features + shift, where the matrix is symmetric. */
typedef struct {
    const Kernels *kernels;
    size_t size;
    float *matrix, *shift;
} Whitening;

/* Finds it from the first `size` inputs of `rows`, and applies it to a copy of all the records. */
bool whiten_samples(Whitening *whitening, const Samples *samples, Rows rows, Samples *whitened,
                    Pool *pool, Arena *arena, netling_error *error);
/* Rewrites weights that were trained on whitened records, so that they take the plain ones. */
bool unwhiten_weights(const Whitening *whitening, const Net *net, float *weights,
                      netling_error *error);
