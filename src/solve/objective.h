/* A network's error on some rows, and its gradient. This is all that a solver sees of either. */
#pragma once

#include "base/arithmetic.h"
#include "base/pool.h"
#include "net/pass.h"

/* Encoded rows. Each record holds the inputs, then the targets, then the row's weight. */
typedef struct {
    float *records; /* followed by MOST_LANES floats that may be read */
    size_t count, width;
    size_t target; /* where in a record the targets start */
    Loss loss;
    double unit;            /* of the root of Errors.squares, in the user's terms */
    const float *units;     /* of each target, over that; or NULL for 1 */
    size_t sequence_length; /* a recurrent net forgets after this many records; 0 for never */

    /* With no records, this makes the tile that those of `rows` would give: a line for each of
     * `width` cells, with zeros after the last row. Any thread may call it. */
    void (*encode)(const void *source, const uint32_t *rows, size_t count, size_t stride,
                   float *tile);
    const void *source;
} Samples;

void samples_make(Samples *samples, size_t count, size_t inputs, size_t targets, Arena *arena);

static inline float *sample_record(const Samples *samples, size_t row) {
    return samples->records + row * samples->width;
}

static inline float sample_weight(const Samples *samples, size_t row) {
    return sample_record(samples, row)[samples->width - 1];
}

/* Numbers of records. */
typedef struct {
    uint32_t *items;
    size_t count;
} Rows;

/* 0 to count - 1. */
Rows rows_all(size_t count, Arena *arena);

/* Fills `sample` with one row, drawn at random, from each of that many stretches of `rows`. */
void rows_sample(Rows rows, Random *random, Rows sample);

static inline Rows rows_within(Rows rows, Span span) {
    return (Rows){rows.items + span.first, span.count};
}

/* Rows are cut into shards by the problem's size alone, and the shards' sums are added in order,
 * so that the number of threads changes nothing. */
enum { MOST_SHARDS = 16 };
enum { NOISE_SHIFTS = 4096 };

typedef struct {
    _Alignas(64) Pass pass;
    float *tile; /* the records in hand */
    bool learning;
    bool remembers; /* the pass holds the row before, for a recurrent net */
} Workspace;

typedef struct {
    const Kernels *kernels;
    const Net *net;
    const Samples *samples;
    Pool *pool;
    Watch *watch;
    bool unsharded; /* it is one of many, which share out the threads among themselves */
    /* NULL, or NOISE_SHIFTS more values than a tile has inputs. Learning adds some stretch of them.
     */
    const float *noise;

    Workspace *workspaces;         /* one for each worker */
    size_t shard_count;            /* the most that objective_gradient uses */
    float *gradients[MOST_SHARDS]; /* each shard's sum */
} Objective;

/* Completes an objective whose first fields are set, for gradients of up to `batch` rows. */
bool objective_make(Objective *objective, size_t batch, Arena *arena, netling_error *error);
size_t objective_shards(const Objective *objective, size_t rows);

/* Runs as many of the rows from `done` on as a tile takes, and leaves the loss's derivatives ready
 * for pass_backward. Returns the outputs; workspace->pass.rows says how many rows there were. */
const float *objective_tile(const Objective *objective, Workspace *workspace, const float *weights,
                            Rows rows, size_t done, Errors *errors);
/* A recurrent net carries its context from one call to the next, until this one. */
void objective_forget(const Objective *objective);

Errors objective_errors(const Objective *objective, const float *weights, Rows rows);
/* Sets outputs[output * stride + the row's place in `rows`]. */
void objective_outputs(const Objective *objective, const float *weights, Rows rows, float *outputs,
                       size_t stride);
/* Leaves a sum in each of objective_shards gradients. */
Errors objective_gradient(const Objective *objective, const float *weights, Rows rows);
/* Adds a span of the other shards' gradients to the first's. */
void objective_merge(const Objective *objective, size_t shards, Span span);

static inline void errors_add(Errors *sum, Errors more) {
    *sum = (Errors){sum->loss + more.loss, sum->squares + more.squares, sum->weight + more.weight};
}
