/* From the numbers of draws to a scenario's outputs. A draw depends on the seed and its number
 * alone, so it is the same in every scenario, block and thread. */
#pragma once

#include "model/predictor.h"
#include "simulate/plan.h"

/* A factor is a cause of variance: each input's own draws, then each source's rows, then the
 * model's error. */
static inline size_t noise_factor(const Study *study) {
    return study_inputs(study) + study_sources(study);
}

bool factor_varies(const Study *study, const Scenario *scenario, size_t factor);
const char *factor_name(const Study *study, size_t factor);

/* There are two independent sets of draws. One factor may come from the other set. */
typedef struct {
    bool second;
    size_t swapped; /* or NOT_FOUND */
} Mix;
#define PLAIN_MIX ((Mix){false, NOT_FOUND})

/* One worker's scratch space. */
typedef struct {
    _Alignas(64) const Study *study;
    Predictor *predictor;
    const double *origins; /* for each input, where no table gives it */
    Values *columns;
    double *inputs, *normals[2], *spare, *predictions;
    size_t *rows;
} Trial;

/* One for each worker; NULL if memory runs out. */
Trial *trials_make(const Study *study, size_t workers, Arena *arena);

/* A line for each output, then one for the outside flag. */
static inline size_t trial_lines(const Study *study) {
    return study->output_count + 1;
}

/* Up to a block of draws, into lines that are `stride` apart. */
void trial_run(Trial *trial, const Scenario *scenario, Mix mix, Span draws, double *lines,
               size_t stride);

/* The workers that run a longer stretch. Without a pool, the first trial does it all. */
typedef struct {
    Trial *trials;
    Pool *pool;
    Watch *watch;
} Crew;

/* The first `count` draws, into lines of that length, unless the watch is cancelled. */
void crew_run(Crew crew, const Scenario *scenario, Mix mix, size_t count, double *lines);
