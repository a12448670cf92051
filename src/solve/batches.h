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

/* Moves a span of one block. */
typedef void Move(const Batches *batches, const Block *block, Moving moving, size_t count,
                  Step step);

struct Batches {
    Trainer *trainer;
    Move *move;
    float *velocity;
    float *variance; /* set by a solver that needs it */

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
Batches *batches_start(Trainer *trainer, Move *move, netling_error *error);
Stop batches_epoch(Trainer *trainer);
