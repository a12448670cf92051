/* Sobol indices: the share of an output's variance that each factor causes. */
#pragma once

#include "simulate/trial.h"

typedef struct {
    double value, error; /* NaN where nothing varies */
} Estimate;

typedef struct {
    Estimate first; /* what knowing this factor alone would remove */
    Estimate total; /* what would be left on knowing all the others */
} Share;

typedef struct {
    double *lines;
    Share *shares;
} Shares;

void shares_make(Shares *shares, const Study *study, Arena *arena);
/* Sets the shares of the factors that vary in the scenario. */
void shares_find(const Shares *shares, Crew crew, const Scenario *scenario);

static inline Share *share_at(const Shares *shares, const Study *study, size_t factor,
                              size_t output) {
    return &shares->shares[factor * study->output_count + output];
}
