/* The weights into a linear output layer, which least squares gives at once for any hidden values.
 * Solving them after each move of the others is variable projection (Golub and Pereyra 1973). */
#pragma once

#include "solve/curvature.h"

typedef struct {
    Curvature curvature; /* of one output's weights; all outputs share it */
    size_t *places;      /* among the net's weights, output by output */
    size_t count;        /* of those; 0 if the net has no such layer */
    double *change;
} Readout;

bool readout_make(Readout *readout, const Objective *objective, size_t rows, Arena *arena,
                  netling_error *error);
/* Moves them to where the loss is least, counting `damping` on half the squares of their changes
 * and `penalty` on half their own. */
void readout_solve(Readout *readout, float *weights, Rows rows, double damping, double penalty);
