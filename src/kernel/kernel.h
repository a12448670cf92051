/* The vector kernels: one source, compiled once for each instruction set.
 *
 * Most work on a tile: a few dozen rows stored unit by unit, so that tile[unit * stride + row]
 * puts rows in the vector lanes and a layer of any width wastes nothing. A stride is a multiple of
 * the set's `lanes`. Every sum runs in an order that depends on the sizes alone. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MOST_LANES = 16,
    TILE_ROWS = 64,
    STRIP_WIDTH = 64, /* columns in each strip of a Gram panel */
};

typedef enum {
    ACTIVATION_LINEAR,
    ACTIVATION_TANH,
    ACTIVATION_SIGMOID,
    ACTIVATION_RELU,
    ACTIVATION_SILU,
    ACTIVATION_COUNT
} Activation;

typedef enum {
    FINISH_PLAIN,
    FINISH_RELU,
    FINISH_GATE,  /* zero wherever `factor` is not positive: the slope of ReLU */
    FINISH_TIMES, /* multiply by `factor` */
} Finish;

/* c[i][j] = finish(bias[i] + (add ? c[i][j] : 0) + sum over p of a[i][p] * b[p][j]), with i < m,
 * j < n and p < k. Each line of b is read up to a whole vector. */
typedef struct {
    size_t m, n, k;
    const float *a;
    size_t a_i, a_p; /* strides, so that a matrix and its transpose cost the same */
    const float *b;
    size_t b_p;
    float *c;
    size_t c_i;
    const float *bias; /* or NULL */
    bool add;
    Finish finish;
    const float *factor; /* laid out like c */
} Product;

/* A layer of one unit, fed by a product whose lines are activated and never stored:
 * out[j] = bias + sum over i of weights[i] * activation(c[i][j]). */
typedef struct {
    Activation activation;
    const float *weights;
    float bias;
    float *out;
} Funnel;

typedef enum {
    LOSS_SQUARED,         /* half the squared error; one target for each output */
    LOSS_SQUARED_CLASSES, /* the same against 0 and 1; the one target is a class number */
    LOSS_LOGISTIC,        /* log loss of one logit; the target is 0 or 1 */
    LOSS_SOFTMAX,         /* log loss of one logit for each class */
    LOSS_COUNT
} Loss;

/* Sums over rows, each times the row's weight. */
typedef struct {
    double loss;
    double squares; /* of errors in the targets' own units, or of errors in probabilities */
    double weight;
} Errors;

typedef struct {
    Loss loss;
    size_t outputs, stride;
    const float *values, *targets, *weights; /* tiles */
    const float *units;                      /* of each output, for `squares`; or NULL for 1 */
    float *deltas;                           /* gets the loss's derivative by each output */
} Comparison;

/* A table with a vector at each whole position. A row adds the blend of the two beside its own. */
typedef struct {
    size_t offset;  /* of the table in the weights */
    size_t entries; /* at least 2 */
    size_t input;   /* which line of positions it reads */
    float scale;    /* from that position to one in this table */
    bool ordered;   /* the knots of a curve, rather than unrelated categories */
} Lookup;

typedef struct {
    const Lookup *tables;
    size_t count;
    size_t width;           /* of each vector; a multiple of MOST_LANES */
    const float *positions; /* a tile */
    size_t rows, stride;
} Lookups;

typedef struct {
    float rate;
    float momentum;
    float memory; /* Adam's second beta */
    float scale;  /* of the gradient */
    float keep;   /* of each weight, for decay */
} Step;

typedef struct {
    float *weights, *gradient, *velocity, *variance;
} Moving;

/* out = (value - centre) * scale, in double until it is centred. */
typedef struct {
    double centre, scale;
    float missing; /* the result for NaN */
    float limit;   /* results approach this size smoothly and never pass it; 0 for no limit */
} Scaling;

typedef struct {
    double centre, scale, least, most;
} Restoring;

typedef struct {
    float least, most; /* leaving out NaN; infinite, and the wrong way round, if that is all */
    bool any_nan;
} Bounds;

typedef struct {
    const char *name;
    size_t lanes;

    void (*product)(const Product *product);
    /* For n = TILE_ROWS, in place of `finish`. It gives the bits of product, activate, product. */
    void (*funnel)(const Product *product, const Funnel *funnel);
    /* out[i * out_stride] (+)= the dot product of line i of `lines` with `line`; NULL for ones. */
    void (*dots)(const float *lines, size_t count, const float *line, size_t stride, float *out,
                 size_t out_stride, bool add);
    /* out[j * out_stride + i] = source[line i][j], for i < count and j < length, then zeros up to
     * a whole vector of i. Line i starts at (picks ? picks[i] : i) * source_stride and is read up
     * to a whole vector. */
    void (*transpose)(const float *source, size_t source_stride, const uint32_t *picks,
                      size_t count, size_t length, float *out, size_t out_stride);

    /* In place, on whole vectors. `slopes` gets the derivatives, unless it is NULL. */
    void (*activate)(Activation activation, float *values, float *slopes, size_t count);
    void (*softmax)(float *tile, size_t classes, size_t stride);
    void (*compare)(const Comparison *comparison, Errors *errors);

    /* sums[row * width + unit], and its gradient from deltas in that layout. */
    void (*look_up)(const Lookups *lookups, const float *weights, float *sums);
    void (*look_back)(const Lookups *lookups, const float *deltas, float *gradient);

    void (*sgd)(Moving moving, size_t count, const Step *step);
    void (*adam)(Moving moving, size_t count, const Step *step);
    /* Adam on the differences between a table's entries, counted outward from its middle. */
    void (*adam_curve)(Moving moving, size_t entries, size_t width, const Step *step);
    /* into = keep * into + share * from */
    void (*blend)(float *into, float keep, const float *from, float share, size_t count);

    /* out[i * stride + row] = lines[i * stride + row] * line[row] */
    void (*scale_lines)(const float *lines, size_t count, const float *line, size_t stride,
                        float *out);
    /* Adds the upper triangle of AᵀA to `gram`, where A has `depth` lines and is stored in strips
     * of depth x STRIP_WIDTH. Only the columns of one strip are done. Cells just below the
     * diagonal change too, and `gram_stride` is a multiple of MOST_LANES. */
    void (*gram)(const float *panel, size_t strip_size, size_t depth, size_t columns, size_t strip,
                 double *gram, size_t gram_stride);
    /* Turns the upper triangle of [A B] into [U U⁻ᵀB], where A = UᵀU has `size` lines and B has
     * `extra` columns. False if A is not positive definite. `stride` is a multiple of MOST_LANES.
     */
    bool (*cholesky)(double *matrix, size_t size, size_t extra, size_t stride);
    /* Carries that on to a larger matrix whose first `done` lines are finished: subtracts their
     * part from `count` later lines, which start at a multiple of MOST_LANES. */
    void (*eliminate)(double *matrix, size_t done, size_t first, size_t count, size_t columns,
                      size_t stride);
    /* Multiplies a vector by A⁻¹, given that U. */
    void (*substitute)(const double *factor, size_t size, size_t stride, double *vector);

    /* Copies strided values, of which one array is NULL, and returns how many are NaN. */
    size_t (*read_column)(const double *doubles, const float *floats, size_t stride, size_t rows,
                          double *out);
    void (*standardize)(const double *values, size_t stride, const Scaling *scaling, float *out);
    /* Both of those at once for TILE_ROWS values, with the same bits. False, with `out` spoilt, if
     * a value is missing or absurdly large. */
    bool (*standardize_tile)(const double *doubles, const float *floats, size_t stride,
                             const Scaling *scaling, float *out);
    /* out[row * out_stride] = centre + scale * line[row], held within the bounds. */
    void (*restore)(const float *line, size_t rows, const Restoring *restoring, double *out,
                    size_t out_stride);
    /* Of any number of values. */
    Bounds (*bounds)(const float *values, size_t count);
    /* Where each value of a tile lies among two or more rising knots: 0 at or below the first,
     * count - 1 at the last. */
    void (*locate)(const float *values, size_t stride, const float *knots, size_t count,
                   float *out);
    /* For each row of a tile, the least value and the line that holds it. */
    void (*least)(const float *tile, size_t count, size_t stride, float *values, float *lines);
} Kernels;

/* The sets that this CPU can run, fastest first; NULL past the last. */
const Kernels *kernels_available(size_t index);
/* The one that NETLING_ISA names, else the fastest. NULL if this CPU cannot run the one named. */
const Kernels *kernels_chosen(void);
