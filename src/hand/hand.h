/* A network built by hand: its shape, its weights, and what it holds between calls. */
#pragma once

#include "solve/train.h"

/* What a solver had learnt about its steps when it last stopped, such as its momentum. */
typedef struct {
    Arena arena;
    const Solver *solver; /* NULL if there is nothing to carry on from */
    uint64_t situation;   /* a hash of what else must be the same to carry on */
    double epoch;
    void *arrays[MOST_KEPT]; /* as in Trainer.kept */
} Memory;

struct netling_net {
    Arena arena;
    const Kernels *kernels;
    netling_layer *described; /* as the caller gave them */
    Net shape;
    float *weights;
    float *activations; /* one for each unit */

    /* For running. Its inputs are the first lines of its values. */
    Pass pass;
    size_t *order; /* room for a part of shape.order */
    bool *reached; /* for each layer */
    Memory memory;
};
typedef netling_net Hand;

/* Input and context units lie first, and are given rather than computed. */
static inline size_t given_units(const Net *shape) {
    return shape->unit_count - shape->bias_count;
}

bool hand_find_layer(const Hand *net, const char *name, size_t *index, netling_error *error);
/* Runs rows as netling_net_run does. Unless `records` is NULL, each row's given units go there. */
void hand_run(Hand *net, const double *inputs, size_t rows, double *outputs,
              const Samples *records);
