/* A value for each of a model's inputs: that of the option `at`, else a typical one. */
#pragma once

#include "model/model.h"

typedef struct {
    Table inputs; /* one row, by which they are found */
    double *values;
    bool *given;
} Held;

bool hold_inputs(Held *held, const Model *model, const netling_options *options, Arena *arena,
                 netling_error *error);
