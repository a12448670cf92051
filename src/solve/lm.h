/* Levenberg-Marquardt, in the parts that the Bayesian solver builds on. */
#pragma once

#include "solve/readout.h"
#include "solve/train.h"

typedef struct {
    double damping;
    double penalty; /* on half the squares of the weights, beside the loss summed over rows */
    double slow_steps;
    double sample_rows; /* how many the curvature is measured on */
} LmSettings;

/* Weights, and what is known there. */
typedef struct {
    float *weights;
    float *gradient; /* of the loss, without the penalty */
    Errors errors;
} Point;

typedef struct {
    LmSettings *settings;
    Curvature curvature;
    Readout readout;
    uint32_t *sample; /* room for all rows */
    Point here, trial;
    double *step;
} Lm;

/* Whether the matrices for this problem stay within the solver's limit. */
bool lm_fits(const Net *net, size_t rows, bool with_trace, netling_error *error);

/* Becomes trainer->state. */
bool lm_start(Trainer *trainer, bool with_trace, netling_error *error);
/* Measures the errors, gradient and curvature at the trainer's weights, unless it is stopped. */
Stop lm_measure(Trainer *trainer);
/* Takes a step with it. */
Stop lm_descend(Trainer *trainer);
