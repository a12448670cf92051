/* The Gauss-Newton matrix JᵀJ of an objective, and solving with it.
 *
 * J has a line for each output of each row and a column for each weight. With more weights than
 * lines the smaller JJᵀ is kept instead: the dual form. Only then is J itself held. */
#pragma once

#include "solve/objective.h"

/* One thread's. */
typedef struct {
    float *roots;   /* of the weights of a tile's rows */
    float *outputs; /* a tile of the net's; for classes, the probabilities */
    float *lines;   /* one tile of J, a line for each weight */
    float *panel;   /* some lines of J, in strips */
} CurvatureScratch;

/* Sets scratch->lines, after a forward pass. A tile of rows gives one of J for each `part`. */
typedef void Derive(const Objective *objective, Workspace *workspace, const float *weights,
                    size_t part, const CurvatureScratch *scratch);

/* By all of a net's weights, with a part for each output. */
Derive derive_outputs;

typedef struct {
    const Objective *objective;
    Derive *derive;
    size_t parts, weights;
    size_t sides;    /* further columns beside J's, of which only Jᵀ times each is wanted */
    double deadline; /* on clock_seconds, or 0. It cuts long work short, as the watch can. */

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
/* Completes a curvature whose first fields are set. */
bool curvature_make(Curvature *curvature, size_t rows, bool with_trace, Arena *arena,
                    netling_error *error);

/* From `rows`, times `scale`. The dual form needs the same number of rows each time, and a
 * scale of 1. */
void curvature_measure(Curvature *curvature, const float *weights, Rows rows, double scale);
double curvature_largest(const Curvature *curvature);

static inline double curvature_side(const Curvature *curvature, size_t side, size_t weight) {
    return curvature->grams[0][weight * curvature->stride + curvature->size + side];
}

/* Factors JᵀJ + damping I. False if that is short of positive definite, or the work was cut short.
 */
bool curvature_factor(Curvature *curvature, double damping);
/* Multiplies a vector by the inverse of what was last factored. */
void curvature_solve(const Curvature *curvature, double *vector);
/* The trace of JᵀJ (JᵀJ + penalty I)⁻¹, or NaN. It spoils the factor. */
double curvature_effective_weights(Curvature *curvature, double penalty);
