/* The served model and those before it. A version never changes, and each request holds one from
 * start to end, so no answer can mix two. */
#pragma once

#include "store.h"

#include <jansson.h>
#include <pthread.h>
#include <stdatomic.h>

typedef enum {
    ORIGIN_START,
    ORIGIN_LEARNT,
    ORIGIN_TAUGHT,
    ORIGIN_WEIGHTS,
    ORIGIN_FILE,
    ORIGIN_RESTORED,
    ORIGIN_COUNT
} Origin;

typedef struct Version {
    size_t number;
    Origin origin;
    time_t made;
    netling_model *model;
    atomic_size_t holders;
    struct Version *earlier;
} Version;

enum { MOST_IDLE_PREDICTORS = 16 };

typedef struct {
    const Store *store;
    size_t keep;
    const netling_options *options; /* for predictors */
    pthread_mutex_t publishing;     /* held while a version is written to disk */
    pthread_mutex_t lock;           /* over the rest, and only ever for a moment */
    Version *current;
    netling_predictor *idle[MOST_IDLE_PREDICTORS]; /* of the current version */
    size_t idle_count;
    atomic_size_t questions; /* answered so far */
} Versions;

/* Loads those that the folder holds. There may be none. Close it whether or not this succeeds. */
bool versions_open(Versions *versions, const Store *store, size_t keep,
                   const netling_options *options, netling_error *error);
void versions_close(Versions *versions);

/* Release each. The second gives NULL for one that is not kept. */
Version *versions_current(Versions *versions);
Version *versions_numbered(Versions *versions, size_t number);
void version_release(Version *version);

/* Whether a model file holds nothing new: the current version, or the last that came from it. */
bool versions_know(Versions *versions, const netling_model *model);

/* Takes over `model`, saves it and serves it. Returns its number, or 0. Unless `base` is NULL, it
 * fails with NETLING_CANCELLED if that is no longer the current version. */
size_t versions_publish(Versions *versions, netling_model *model, Origin origin,
                        const Version *base, netling_error *error);

bool versions_predict(Versions *versions, const Version *version, const netling_table *table,
                      double *predictions, netling_error *error);

/* Newest first. */
json_t *versions_list(Versions *versions);
