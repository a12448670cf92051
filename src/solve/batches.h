/* An epoch of small steps, shared by the solvers that work in batches. */
#pragma once

#include "solve/train.h"

/* Weights that move by one rule. */
typedef struct {
    Span span;
    float fan_in;
    bool decays;
    size_t curve_entries; /* 0 unless they are an ordered lookup */
} Block;

typedef struct Batches Batches;

struct Batches {
    Trainer *trainer;
    /* Moves a span of one block. The solver's start sets this and the two arrays. */
    void (*move)(const Batches *batches, const Block *block, Moving moving, size_t count);
    float *velocity, *variance;

    size_t step;      /* batches so far, this one included */
    Step settings;    /* for this batch: the plan's rate, as scheduled, and the gradient's scale */
    float correction; /* of the rate, for moving averages that start at zero */

    Block *blocks;
    size_t block_count, shards;
    size_t pass_batches, epoch_batches;
    float *group_sizes; /* scratch for thinning */
    Rows order;
    size_t ordered_pass; /* the pass that `order` is shuffled for, from 1 */
};

/* Becomes trainer->state. */
Batches *batches_start(Trainer *trainer, netling_error *error);
Stop batches_epoch(Trainer *trainer);
