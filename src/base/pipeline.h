/* Work that arrives in order, is done on all threads, and leaves in the same order. */
#pragma once

#include "base/pool.h"

/* Each worker holds one piece at a time, in storage of the caller's that `worker` picks. */
typedef struct {
    /* One at a time. Sets `got`, unless nothing is left. */
    bool (*take)(void *context, size_t worker, bool *got, netling_error *error);
    /* On all workers at once. */
    bool (*work)(void *context, size_t worker, netling_error *error);
    /* One at a time, in the order taken. May be NULL. */
    bool (*deliver)(void *context, size_t worker, netling_error *error);
    void *context;
    /* Between pieces, when the worker holds up no other. May be NULL. */
    void (*prepare)(void *context, size_t worker);
    /* Moves a finished piece to a spare place, pool_size + `worker`, which `deliver` then gets for
     * a worker. So a quick worker need not wait for a slow one. May be NULL. */
    void (*set_aside)(void *context, size_t worker);
} Pipeline;

/* The error is that of the earliest piece that fails, whatever the number of threads. */
bool pipeline_run(const Pipeline *pipeline, Pool *pool, netling_error *error);
