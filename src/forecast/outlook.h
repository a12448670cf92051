/* What a forecast starts from, and what it finds. */
#pragma once

#include "model/series.h"

typedef struct {
    Arena arena;
    const Model *model;
    const Table *table;
    Lagged lagged;
    size_t origin; /* the place in the timeline of the last row with a target */
    size_t steps;
    size_t depth; /* how many steps, up to the origin's, the model looks back at */
    /* For each source, and then the time: its values at those steps, then at each step ahead where
     * it is needed. */
    double *values;
    double *predictions; /* a row for each step, as from predictor_run */
} Outlook;

/* A source's value at the origin. Those of other steps lie before and after it. */
static inline double *outlook_values(const Outlook *outlook, size_t source) {
    return outlook->values + source * (outlook->depth + outlook->steps) + outlook->depth - 1;
}

/* Finds the origin, and every value that the forecast needs. Free the arena even if this fails. */
bool outlook_open(Outlook *outlook, const Model *model, const Table *table,
                  const netling_options *options, Watch *watch, netling_error *error);
/* paths.c: sets the predictions. */
bool outlook_predict(Outlook *outlook, uint64_t seed, Watch *watch, netling_error *error);
