/* Levenberg-Marquardt, in the parts that the Bayesian solver builds on. */
#pragma once

#include "solve/curvature.h"
#include "solve/secants.h"
#include "solve/train.h"

typedef struct {
    double damping;
    double penalty; /* on half the squares of the weights, beside the loss summed over rows */
    double slow_steps;
} LmSettings;

/* Weights, and what is known there. */
typedef struct {
    float *weights, *gradient;
    Errors errors;
    double value; /* the loss with its penalty */
} Point;

typedef struct {
    LmSettings *settings;
    Curvature curvature;
    Rows sample; /* the rows that the curvature is measured on */
    Secants secants;
    Point best, last, next;
    double *direction;
    bool knows_best; /* `best` is at the trainer's weights, with today's penalty */
} Lm;

/* Whether the matrices for this problem stay within the solver's limit. */
bool lm_fits(const Net *net, size_t rows, bool with_trace, netling_error *error);

/* Becomes trainer->state. */
bool lm_start(Trainer *trainer, bool with_trace, netling_error *error);
/* Measures the curvature at the trainer's weights. */
void lm_measure(Trainer *trainer);
/* Takes a step with it. */
Stop lm_descend(Trainer *trainer);
