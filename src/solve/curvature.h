/* The Gauss-Newton matrix JᵀJ of an objective, and solving with it.
 *
 * J has a line for each output of each row and a column for each weight. With more weights than
 * lines the smaller JJᵀ is kept instead: the dual form. Only then is J itself held. */
#pragma once

#include "solve/objective.h"

typedef struct {
    float *lines; /* one tile of J, a line for each weight */
    float *panel; /* some lines of J, in strips */
    float *chances;
} CurvatureScratch;

typedef struct {
    const Objective *objective;
    size_t weights;
    bool dual;
    size_t size, stride; /* of the matrix */
    size_t shard_count;
    double *grams[MOST_SHARDS]; /* the first gets the sum */
    double *factor;
    size_t factor_stride;
    double damping; /* that the factor includes */
    float *strips;  /* all of Jᵀ, for the dual form */
    double *dual_vector;
    CurvatureScratch *scratch; /* for each worker */
} Curvature;

/* Nearly all the bytes that curvature_make would take. */
double curvature_bytes(size_t weights, size_t lines, bool with_trace);
bool curvature_make(Curvature *curvature, const Objective *objective, size_t rows, bool with_trace,
                    Arena *arena, netling_error *error);

/* From `rows`, times `scale`. The dual form needs the same number of rows each time. */
void curvature_measure(Curvature *curvature, const float *weights, Rows rows, double scale);
double curvature_largest(const Curvature *curvature);

/* Factors JᵀJ + damping I. False if rounding has left that short of positive definite. */
bool curvature_factor(Curvature *curvature, double damping);
/* Multiplies a vector by the inverse of what was last factored. */
void curvature_solve(const Curvature *curvature, double *vector);
/* The trace of JᵀJ (JᵀJ + penalty I)⁻¹, or NaN. It spoils the factor. */
double curvature_effective_weights(Curvature *curvature, double penalty);
